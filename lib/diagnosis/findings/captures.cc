#include "diagnosis/findings/captures.h"

#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kTitleBytes = 160;

std::string Shortened(std::string_view text) {
  return text.size() <= kTitleBytes ? std::string(text) : std::string(Head(text, kTitleBytes)) + "...";
}

}  // namespace

bool HeadlineNeedsNextLine(const Event& event) {
  const std::string& headline = event.headline().text;
  return event.lines.size() > 1 && (headline.ends_with(':') || headline.find(' ') == std::string::npos);
}

void ForEachDetail(const Candidate& candidate, absl::FunctionRef<void(const EventLine&, const Match&)> take) {
  for (const Pattern& detail : candidate.rule->details) {
    for (const EventLine& line : candidate.event().lines) {
      if (const std::optional<Match> match = detail.Find(line.text)) {
        take(line, *match);
        break;
      }
    }
  }
}

std::string ErrorTextOf(const Candidate& candidate) {
  const Event& event = candidate.event();
  const size_t index = candidate.hit == nullptr || candidate.hit->on_frame ? 0 : candidate.hit->index;
  std::string error = event.lines[index].text;
  // Of a very long line, keep the part with the match, as the evidence does.
  if (candidate.hit != nullptr && !candidate.hit->on_frame && candidate.hit->end > limits::kEvidenceBytes)
    error.erase(0, Head(error, candidate.hit->begin).size());
  if (index == 0 && HeadlineNeedsNextLine(event)) error += (error.ends_with(':') ? " " : ": ") + event.lines[1].text;
  return error;
}

Captures CapturesOf(const Candidate& candidate) {
  const Event& event = candidate.event();
  Captures captures = candidate.captures;
  ForEachDetail(candidate, [&](const EventLine& /*line*/, const Match& match) { match.AddTo(captures); });

  captures.emplace("error", Shortened(ErrorTextOf(candidate)));
  if (!event.frames.empty()) {
    const std::string& frame = event.frames.back().text;
    std::string_view place = std::string_view(frame).substr(0, frame.find(' ', frame.find(':')));
    constexpr std::string_view kInstalled = "-packages/";
    if (const size_t at = place.rfind(kInstalled); at != std::string_view::npos)
      place.remove_prefix(at + kInstalled.size());
    captures.emplace("raised_in", place);
  }
  return captures;
}

}  // namespace inferdiag::core
