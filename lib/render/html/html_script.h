#pragma once

#include <string_view>

#include "render/html/markup.h"

namespace inferdiag::core::render {

// A browser runs kScript only if it has this hash. After a change, tests/python/test_html.py prints the new one.
inline constexpr std::string_view kScriptHash = "sha256-QPA3XUcrqQ0PwFTsIDTSb0ZYyCILGMupEULKWeIfhg4=";

inline constexpr Literal kScript = R"js(
"use strict";
const filter = document.getElementById("filter");
if (filter) {
  const [search, category, tally] = filter.children;
  const textOf = (node) => node.data ?? Array.from(node.childNodes, textOf).join(" ");
  const rows = Array.from(document.querySelectorAll("#causes > tbody > tr"), (row) => [row, textOf(row).toLowerCase()]);
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const [row, text] of rows) {
      const inCategory = !category.value || row.dataset.category === category.value;
      row.hidden = !inCategory || !words.every((word) => text.includes(word));
    }
    tally.value = `${rows.filter(([row]) => !row.hidden).length} / ${rows.length}`;
  };
  filter.addEventListener("input", apply);
  filter.addEventListener("change", apply);
  filter.hidden = false;
  apply();
}
)js";

}  // namespace inferdiag::core::render
