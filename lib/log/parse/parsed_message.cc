#include "log/parse/parsed_message.h"

#include <algorithm>
#include <array>

#include "base/hash.h"

namespace inferdiag::core {

Match ParsedMessage::Find(const Pattern& pattern, std::string_view message) {
  if (const auto found = std::ranges::find(found_, &pattern, &Found::pattern); found != found_.end()) {
    Match match{found->begin, found->end};
    for (const auto& [name, span] : found->groups) match.groups.push_back({name, span.In(message)});
    return match;
  }
  Match match = pattern.Find(message).value_or(Match());
  if (pattern.literals().reads_digits) return match;
  Found& found = found_.emplace_back(Found{&pattern, match.begin, match.end});
  for (const auto& [name, text] : match.groups) found.groups.emplace_back(name, Span::Of(text, message));
  return match;
}

uint64_t ParsedMessage::HashOfWording(std::string_view message) {
  if (wording_ != 0) return wording_;
  std::array<char, 48> start{};
  size_t size = 0;
  for (size_t at = 0; at < message.size() && size < start.size(); ++at) {
    start[size] = message[at];
    size += IsDigit(message[at]) ? 0 : 1;
  }
  return wording_ = StableHash({start.data(), size});
}

}  // namespace inferdiag::core
