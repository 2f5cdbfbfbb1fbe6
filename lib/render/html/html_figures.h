#pragma once

#include <span>
#include <string>

#include "render/document.h"
#include "render/html/markup.h"
#include "render/wording.h"

namespace inferdiag::core::sharing {

// The drawings are SVG with positions in percent, so they follow the page's width with no script or style of their own.
Markup FigureOf(const Timeline& timeline, const Wording& say);
Markup FigureOf(const MemoryBars& memory, const Wording& say);
// A chart of the largest, and a table of all that the page's script filters.
Markup FigureOf(const Causes& causes, const Wording& say);

// The items in an element. Those past the first few are in a second one, which opens on a click.
Markup Folded(Literal name, std::span<const Markup> items, size_t unfolded, const Wording& say);
Markup HeaderOf(std::span<const std::string> columns);

}  // namespace inferdiag::core::sharing
