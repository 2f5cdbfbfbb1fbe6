#include "render/render.h"

#include "render/document_phrases.h"
#include "render/documents.h"
#include "render/html/html.h"
#include "render/markdown/markdown.h"
#include "render/terminal/answer_text.h"
#include "render/terminal/report_text.h"
#include "render/terminal/triage_text.h"
#include "render/wording.h"

namespace inferdiag::core {

namespace {

// Kubernetes keeps this much of a termination message.
constexpr size_t kSummaryBytes = 4096;

std::string TextOf(const Result& result, TerminalOptions options) {
  return std::visit([&](const auto& it) { return ToText(it, options); }, result);
}

std::string SummaryOf(const Result& result) {
  const Report* diagnosis = std::get_if<Report>(&result);
  std::string text = diagnosis == nullptr ? TextOf(result, {}) : ToSummary(*diagnosis);
  constexpr std::string_view kCut = "...\n";
  return text.size() <= kSummaryBytes ? text : std::string(Head(text, kSummaryBytes - kCut.size())).append(kCut);
}

// JSON lets some control characters through, which a terminal obeys. They are spelt out as JSON would spell them.
std::string PrintableLines(std::string_view json) {
  std::string printable;
  for (const std::string_view line : Split(Trim(json), '\n')) printable.append(Printable(line)).push_back('\n');
  return printable;
}

sharing::Document DocumentOf(const Result& result, bool masked) {
  namespace words = sharing::words;
  const auto write = [&](const auto& it) {
    const sharing::Wording say(it.language);
    sharing::Document document = sharing::DocumentOf(it);
    document.footer = sharing::Prose::Words(say(words::kMadeBy, it.knowledge_version) +
                                            say(masked ? words::kMasked : words::kNotMasked));
    return document;
  };
  return std::visit(write, result);
}

}  // namespace

std::string Render(const Result& result, const Output& output) {
  const bool masked = output.Masks();
  switch (output.format) {
    case Format::kText:
      return TextOf(result, output.terminal);
    case Format::kSummary:
      return SummaryOf(result);
    case Format::kMarkdown:
      return ToMarkdown(DocumentOf(result, masked));
    case Format::kHtml:
      return ToHtml(DocumentOf(result, masked));
    case Format::kJson:
      break;
  }
  return PrintableLines(Indented(JsonOf(result)));
}

}  // namespace inferdiag::core
