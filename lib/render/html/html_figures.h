#pragma once

#include <span>
#include <vector>

#include "render/html/markup.h"
#include "render/translator.h"
#include "render/view/view.h"

namespace inferdiag::core::render {

// The figures are SVG with positions in percent, so they follow the page's width without a script.
Markup FigureOf(const Timeline& timeline, const Translator& translate);
Markup FigureOf(const MemoryBars& memory, const Translator& translate);
// A chart of the largest groups, and a table of all groups, which the page's script can filter.
Markup FigureOf(const Causes& causes, const Translator& translate);

// Puts the first `unfolded` items in an element called `name`. The other items are hidden until the reader clicks.
Markup Folded(Literal name, std::vector<Markup> items, size_t unfolded, const Translator& translate);
Markup HeaderOf(std::span<const Message> columns, const Translator& translate);

}  // namespace inferdiag::core::render
