#include "diagnosis/findings/context.h"

#include <map>

#include "scan/recent_lines.h"

namespace inferdiag::core {

std::vector<ContextLine> ContextOf(const ErrorGroup& error_group, const Evidence& evidence) {
  if (!evidence.place.line) return {};
  // A long error outlasts the recent lines, but has kept its own.
  std::map<int64_t, std::string_view> near;
  for (const std::vector<EventLine>* lines : {&error_group.context, &error_group.event.lines}) {
    for (const EventLine& line : *lines) {
      if (RecentLines::IsNear(line.number, *evidence.place.line)) near.emplace(line.number, line.text);
    }
  }
  near[*evidence.place.line] = evidence.text;
  std::vector<ContextLine> context;
  context.reserve(near.size());
  for (const auto& [number, text] : near) {
    const bool is_evidence = number == evidence.place.line;
    context.push_back({number, is_evidence ? evidence.text : ValidUtf8(Head(text, RecentLines::kLineBytes))});
  }
  return context;
}

}  // namespace inferdiag::core
