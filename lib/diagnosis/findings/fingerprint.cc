#include "diagnosis/findings/fingerprint.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>

#include "diagnosis/findings/evidence.h"
#include "rules/advice.h"
#include "rules/normalize_message.h"

namespace inferdiag::core {
namespace {

// These captures say where a failure happened, and not what the failure is.
bool NamesLocation(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"addr", "address", "bus", "device", "endpoint", "host", "id", "job", "node", "peer", "pod", "rank", "uid"});
  return std::ranges::count(kNames, name) > 0;
}

// The text that tells this failure from another failure with the same rule.
std::string FingerprintKey(const Candidate& candidate, const Captures& captures) {
  const Rule& rule = *candidate.rule;
  const bool unexplained = rule.role == Role::kClassifier || rule.role == Role::kNotice;
  std::string key;
  const auto add = [&](const std::string& text) { key.append(text).append("\n"); };

  // Use the values that the title requires. Use an optional value only if it is one word from the matched line,
  // because a detail that is missing from one log must not make the failure a different one.
  const std::vector<std::string> required = RequiredNames(rule.title.en);
  for (const auto& [name, value] : captures) {
    const bool in_title = candidate.captures.contains(name) && value.find_first_of(" (") == std::string::npos &&
                          rule.title.en.find('{' + name + '}') != std::string::npos;
    if (name == "error" || NamesLocation(name) || (!in_title && std::ranges::count(required, name) == 0)) continue;
    // With the name in front, "code 137" keeps its number and "size 137" does not.
    if (const std::string text = NormalizeMessage(absl::StrFormat("%s %s", name, value));
        text != NormalizeMessage(name))
      add(text);
  }
  if (unexplained || std::ranges::count(required, "error") > 0) {
    // Use the whole message. Where {error} is cut depends on how long the numbers in the message are.
    add(NormalizeMessage(candidate.captures.contains("error") ? captures.at("error") : ErrorTextOf(candidate)));
  }
  if (const std::vector<Frame>& frames = candidate.event().frames; unexplained && !frames.empty()) {
    const std::string_view frame = frames.back().text;
    const std::string_view place = PlaceOf(frames.back());
    const std::string_view source = frame.substr(place.size());
    add(NormalizeMessage(place.substr(place.find_last_of("/\\", frame.find(".py:")) + 1)));
    // Without a message, only the statement tells two failures apart, so keep its numbers and operators.
    add(HeadlineNeedsNextLine(candidate.event()) ? std::string(source) : NormalizeMessage(source));
  }
  return key;
}

}  // namespace

std::string FingerprintOf(const Candidate& candidate, const Captures& captures) {
  return Fingerprint(candidate.rule->id, FingerprintKey(candidate, captures));
}

}  // namespace inferdiag::core
