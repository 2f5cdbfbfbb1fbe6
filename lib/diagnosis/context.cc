#include "diagnosis/context.h"

#include <map>

#include "diagnosis/recent_lines.h"
#include "facts/launch_syntax.h"

namespace inferdiag::core {

std::vector<ContextLine> ContextOf(const Sighting& sighting, const Evidence& evidence) {
  if (!evidence.place.line) return {};
  // A long error outlasts the recent lines, but has kept its own.
  std::map<int64_t, std::string_view> near;
  for (const std::vector<EventLine>* lines : {&sighting.context, &sighting.event.lines}) {
    for (const EventLine& line : *lines) {
      if (RecentLines::IsNear(line.number, *evidence.place.line)) near.emplace(line.number, line.text);
    }
  }
  near[*evidence.place.line] = evidence.text;
  std::vector<ContextLine> context;
  context.reserve(near.size());
  for (const auto& [number, text] : near) {
    const bool is_evidence = number == evidence.place.line;
    context.push_back(
        {number, is_evidence ? evidence.text : ValidUtf8(UpToSecret(Head(text, RecentLines::kLineBytes)))});
  }
  return context;
}

std::string UpToSecret(std::string_view line) {
  static const auto& named_value = *new Pattern(R"((?:--(?P<flag>[\w-]+) |(?P<name>\w+)["'\]]* ?[=:]))");
  for (auto match = named_value.Find(line); match; match = named_value.Find(line, match->end)) {
    if (IsSecret((*match)["flag"]) || IsSecret((*match)["name"]))
      return std::string(line.substr(0, match->end)) + "...";
  }
  return std::string(line);
}

}  // namespace inferdiag::core
