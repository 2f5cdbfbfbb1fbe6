#include "report/result.h"

#include "report/answer_text.h"
#include "report/answer_writer.h"
#include "report/report_text.h"
#include "report/report_writer.h"
#include "report/triage_text.h"
#include "report/triage_writer.h"

namespace inferdiag::core {

namespace {

// Kubernetes keeps this much of a termination message.
constexpr size_t kSummaryBytes = 4096;

std::string SummaryOf(const Result& result) {
  const Report* diagnosis = std::get_if<Report>(&result);
  std::string text = diagnosis == nullptr ? Render(result, {}) : ToSummary(*diagnosis);
  constexpr std::string_view kCut = "...\n";
  return text.size() <= kSummaryBytes ? text : std::string(Head(text, kSummaryBytes - kCut.size())).append(kCut);
}

}  // namespace

std::string Render(const Result& result, const Output& output) {
  if (output.format == Format::kSummary) return SummaryOf(result);
  const auto render = [&](const auto& it) {
    if (output.format == Format::kText) return ToText(it, output.terminal);
    JsonOut json = {{"kind", KindOf(result)}, {"language", NameOf(it.language)}};
    json.update(MembersOf(it));
    return Indented(Envelope(it.knowledge_version, json));
  };
  return std::visit(render, result);
}

}  // namespace inferdiag::core
