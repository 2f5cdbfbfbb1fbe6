#include "rules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <vector>

namespace inferdiag::bench {
namespace {

using Json = nlohmann::json;

std::vector<Json> BuiltInRules() {
  const std::filesystem::recursive_directory_iterator folder(SOURCE_DIR "/lib/knowledge/problems");
  std::vector<Json> rules;
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (path.extension() != ".json") continue;
    for (const Json& rule : Json::parse(std::ifstream(path)).value("rules", Json::array())) rules.push_back(rule);
  }
  return rules;
}

std::vector<std::string> WordsOfPatterns(const std::vector<Json>& rules) {
  std::vector<std::string> words;
  for (const Json& rule : rules) {
    for (const Json& item : rule.value("patterns", Json::array())) {
      const std::string pattern = item.is_string() ? item.get<std::string>() : "";
      for (const absl::string_view word : absl::StrSplit(pattern, ' ', absl::SkipEmpty())) {
        if (std::ranges::all_of(word, absl::ascii_isalpha)) words.emplace_back(word);
      }
    }
  }
  return words;
}

}  // namespace

std::string ErrorPhrases() {
  constexpr std::string_view kLead = "Error: ";
  std::set<std::string> phrases = {"Traceback", "Error:", "ERROR"};
  for (const Json& rule : BuiltInRules()) {
    const std::string examples = rule["examples"]["match"].dump();
    const size_t lead = examples.find(kLead);
    if (lead == std::string::npos || phrases.size() == 400) continue;
    std::string phrase = examples.substr(lead + kLead.size(), 40);
    phrase.erase(std::ranges::find_if(phrase, [](char it) { return it != ' ' && !absl::ascii_isalpha(it); }),
                 phrase.end());
    if (phrase.size() > 17) phrases.insert(phrase);
  }
  return absl::StrJoin(phrases, "\n") + "\n";
}

Catalog CatalogOfMoreRules(int times) {
  const std::vector<Json> rules = BuiltInRules();
  // With their repeats, so that the made-up literals begin and end as real ones do.
  const std::vector<std::string> words = WordsOfPatterns(rules);
  std::mt19937 random;
  const auto phrase = [&](int count) {
    std::string text = words[random() % words.size()];
    while (--count > 0) text.append(" ").append(words[random() % words.size()]);
    return text;
  };
  const Json text = {{"en", "made up"}, {"zh", "虚构"}};
  Json more = Json::array();
  for (int round = 1; round < times; ++round) {
    for (const Json& rule : rules) {
      Json patterns = Json::array();
      while (patterns.size() < std::max<size_t>(rule.value("patterns", Json()).size(), 1)) {
        patterns.push_back(absl::StrFormat(R"(%s \d+ %s)", phrase(4), phrase(2)));
      }
      more.push_back({{"id", absl::StrFormat("made-up-%d", more.size())},
                      {"role", "classifier"},
                      {"category", "configuration"},
                      {"patterns", patterns},
                      {"title", text},
                      {"sources", {"none"}},
                      {"examples", {{"match", {{{"log", "a"}}}}, {"no_match", {{{"log", "b"}}}}}}});
    }
  }
  return Builder().AddJson(Json{{"schema", 1}, {"rules", more}}.dump()).Build();
}

}  // namespace inferdiag::bench
