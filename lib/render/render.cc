#include "render/render.h"

#include "render/back_ends.h"
#include "render/excerpt.h"
#include "render/terminal/terminal.h"
#include "render/translator.h"
#include "render/view/view_of.h"

namespace inferdiag::core {
namespace {

std::string ToSummary(const Result& result) {
  constexpr size_t kMostBytes = 4096;  // Kubernetes keeps this much of a termination message.
  constexpr TerminalOptions kUnwrapped{.width = 1000};
  const Report* report = std::get_if<Report>(&result);
  std::string text = report == nullptr ? ToText(result, {}) : ToTerminalText(render::SummaryOf(*report), kUnwrapped);
  if (text.size() <= kMostBytes) return text;
  return std::string(Head(text, kMostBytes - kEllipsis.size() - 1)).append(kEllipsis).append("\n");
}

// JSON allows some control characters that a terminal would obey. This writes them as JSON escapes.
std::string PrintableLines(std::string_view json) {
  std::string printable;
  for (const std::string_view line : Split(Trim(json), '\n')) printable.append(Printable(line)).push_back('\n');
  return printable;
}

render::View PageOf(const Result& result, bool masked) {
  const auto build = [&](const auto& it) {
    const Translator translate(it.language);
    render::View view = render::ViewOf(it, render::Medium::kPage);
    view.footer = render::Prose::Words(translate(messages::kMadeBy, it.knowledge_version) +
                                       translate(masked ? messages::kMasked : messages::kNotMasked));
    return view;
  };
  return std::visit(build, result);
}

}  // namespace

std::string ToText(const Result& result, TerminalOptions options) {
  const auto build = [](const auto& it) { return render::ViewOf(it, render::Medium::kTerminal); };
  return ToTerminalText(std::visit(build, result), options);
}

std::string Render(const Result& result, const Output& output) {
  switch (output.format) {
    case Format::kText:
      return ToText(result, output.terminal);
    case Format::kSummary:
      return ToSummary(result);
    case Format::kMarkdown:
      return ToMarkdown(PageOf(result, output.Masks()));
    case Format::kHtml:
      return ToHtml(PageOf(result, output.Masks()));
    case Format::kJson:
      break;
  }
  return PrintableLines(Indented(JsonOf(result)));
}

}  // namespace inferdiag::core
