#include "launch/arguments.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

bool IsFlag(const Word& word) {
  const size_t name = word.text.find_first_not_of('-');
  return (name == 1 || name == 2) && absl::ascii_isalpha(word.text[name]);
}

// Takes "--name" or "--name=value" off the words. Says whether it had a value.
bool TakeFlag(std::span<const Word>& words, Option& option) {
  const Word& word = words.front();
  words = words.subspan(1);
  const size_t cut = word.text.find('=');
  const std::string name = word.text.substr(0, cut);
  option = {name.substr(name.find_first_not_of('-')), {"true", "", true, word.line}, word.written};
  if (cut == std::string::npos) return false;
  option.value = {word.text.substr(cut + 1), "", word.resolved, word.line};
  return true;
}

void TakeValue(std::span<const Word>& words, Option& option, bool another) {
  const Word& word = words.front();
  words = words.subspan(1);
  option.value.text = another ? std::move(option.value.text) + "," + word.text : word.text;
  option.value.resolved = option.value.resolved && word.resolved;
  option.written.append(" ").append(word.written);
}

// A name that is unknown, or the start of several, comes back as it is.
std::string FullName(const std::string& name, const Engine& engine) {
  if (engine.flags->contains(name)) return name;
  if (const auto known = engine.short_names.find(name); known != engine.short_names.end()) return known->second;
  std::string found;
  const auto consider = [&](const auto& names, auto full_name) {
    for (auto at = names.lower_bound(name); at != names.end() && at->first.starts_with(name); ++at) {
      found = found.empty() || found == full_name(*at) ? full_name(*at) : name;
    }
  };
  consider(*engine.flags, [](const auto& flag) { return flag.first; });
  consider(engine.short_names, [](const auto& other) { return other.second; });
  return found.empty() ? name : found;
}

Option TakeArgument(std::span<const Word>& words, const Engine& engine) {
  Option option;
  const bool has_value = TakeFlag(words, option);
  const size_t dot = std::min(option.name.find('.'), option.name.size());
  const std::string key = option.name.substr(dot);
  std::ranges::replace(option.name, '-', '_');
  option.name = FullName(option.name.substr(0, dot), engine);
  if (!engine.flags->contains(option.name) && option.name.starts_with("no_") &&
      engine.flags->contains(option.name.substr(3))) {
    option.name.erase(0, 3);
    option.value.text = "false";
    return option;
  }
  const auto known = engine.flags->find(option.name);
  const Engine::Arity arity = known == engine.flags->end() || !key.empty() ? Engine::Arity::kOne : known->second;
  option.name += key;
  if (has_value || arity == Engine::Arity::kNone) return option;
  for (bool another = false; !words.empty() && !IsFlag(words.front()); another = true) {
    TakeValue(words, option, another);
    if (arity == Engine::Arity::kOne) break;
  }
  return option;
}

}  // namespace

std::vector<Option> ReadArguments(std::span<const Word> words, const Engine& engine) {
  std::vector<Option> options;
  std::string positional = engine.positional;
  while (!words.empty()) {
    if (IsFlag(words.front())) {
      options.push_back(TakeArgument(words, engine));
      if (options.back().name == positional) positional.clear();
      continue;
    }
    // After a flag, a variable is more likely to hold further flags than the model.
    const bool named = words.front().resolved || options.empty();
    options.push_back({named ? std::exchange(positional, {}) : "", words.front(), words.front().written});
    words = words.subspan(1);
  }
  return options;
}

std::string LikelyFlag(std::string_view name, const Engine& engine) {
  if (name.size() > limits::kValueBytes) return "";
  std::pair<size_t, std::string> nearest{name.size() / 5 + 2, ""};
  for (const auto& [known, arity] : *engine.flags) nearest = std::min(nearest, {EditDistance(name, known), known});
  return nearest.second;
}

std::vector<Option> TakeDockerOptions(std::span<const Word>& words) {
  static const auto& switches = *new Pattern(
      "[ditPq]+|detach|interactive|tty|rm|privileged|init|read-only|publish-all|oom-kill-disable|no-healthcheck|"
      "quiet|sig-proxy|disable-content-trust|use-api-socket|replace");
  constexpr auto kLongNames = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"e", "env"}, {"v", "volume"}, {"w", "workdir"}, {"net", "network"}});
  std::vector<Option> options;
  while (!words.empty()) {
    // A variable that more options follow is not the image.
    const bool more = words.size() > 1 && words[0].text.starts_with('$') && !words[0].resolved && IsFlag(words[1]) &&
                      Lower(words[0].text).find("im") == std::string::npos;
    if (more) {
      options.push_back({"", words.front(), words.front().written});
      words = words.subspan(1);
      continue;
    }
    if (!IsFlag(words.front())) break;
    Option& option = options.emplace_back();
    static const auto& glued = *new Pattern(R"((?s)-[ehmpuvw][^=].*)");
    if (const Word& word = words.front(); glued.MatchesAllOf(word.text)) {
      option = {word.text.substr(1, 1), {word.text.substr(2), "", word.resolved, word.line}, word.written};
      words = words.subspan(1);
    } else if (!TakeFlag(words, option) && !switches.MatchesAllOf(option.name) && !words.empty()) {
      TakeValue(words, option, false);
    }
    for (const auto& [other, name] : kLongNames) {
      if (option.name == other) option.name = name;
    }
  }
  return options;
}

}  // namespace inferdiag::core
