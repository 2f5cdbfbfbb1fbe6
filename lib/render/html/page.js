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
