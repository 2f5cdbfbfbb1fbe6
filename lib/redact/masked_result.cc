#include "redact/masked_result.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "redact/masker.h"
#include "result/report_reader.h"

namespace inferdiag::core {
namespace {

using Changes = std::vector<Masker::Change>;
using ChangesTo = absl::FunctionRef<Changes(const Masker::Text& text)>;

std::string& StringIn(JsonOut& json) { return json.get_ref<std::string&>(); }

// Changes every string and every name in a result, each with as much round it as helps to judge it. It works on the
// JSON, so that a field which is added later is masked too.
class Rewriter {
 public:
  Rewriter(ChangesTo changes_to, bool is_of_log)
      : changes_to_(changes_to), evidence_(is_of_log ? Passage::kEvidence : Passage::kLaunch) {}

  void Rewrite(JsonOut& json) {
    if (json.is_string()) {
      RewriteValue("", json);
    } else if (json.is_array()) {
      for (JsonOut& item : json) Rewrite(item);
    } else if (json.is_object()) {
      RewriteObject(json);
    }
  }

 private:
  void RewriteObject(JsonOut& object) {
    if (object.contains("sides") && object["sides"].is_array()) {
      for (JsonOut& side : object["sides"]) RewriteValue(StringIn(object["name"]), side["value"]);
    }
    // A ranked candidate's evidence is an error, like a finding's. A process's first or last line may be any line.
    const Passage single_evidence = object.contains("disposition") ? evidence_ : Passage::kNearby;
    for (const auto& member : object.items()) {
      if (member.key() == "evidence" && member.value().is_object()) {
        RewriteEvidence(member.value(), single_evidence);
      } else {
        RewriteMember(member.key(), member.value());
      }
    }
  }

  void RewriteNames(JsonOut& object) {
    JsonOut renamed = JsonOut::object();
    for (const auto& member : object.items()) {
      const std::string& name = member.key();
      renamed[Changed(name, changes_to_({name}), 0, name.size())] = std::move(member.value());
    }
    object = std::move(renamed);
  }

  void RewriteMember(const std::string& name, JsonOut& value) {
    if (name == "context" && value.is_array()) return RewriteLines(value);
    if (name == "evidence" && value.is_array()) {
      for (JsonOut& evidence : value) RewriteEvidence(evidence, evidence_);
    } else if (value.is_object() &&
               (name == "facts" || name == "fact_sources" || name == "engines" || name == "devices")) {
      for (const auto& it : value.items())
        it.value().is_string() ? RewriteValue(it.key(), it.value()) : Rewrite(it.value());
      RewriteNames(value);
    } else if (!value.is_string()) {
      Rewrite(value);
    } else if (name == "command" || name == "check" || name == "suggested_command") {
      RewriteCommand(value, name == "suggested_command" ? std::optional(Passage::kLaunch) : std::nullopt);
    } else if (!IsOurs(name)) {
      RewriteValue(name == "host" ? name : "", value);
    }
  }

  // The reader takes only known names for these.
  static bool IsOurs(std::string_view name) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"kind", "language", "status", "outcome", "category", "severity", "confidence", "phase", "part", "verdict"});
    return std::ranges::count(kNames, name) > 0;
  }

  // As if it had been written name="value". A variable or a flag may be set to a sentence.
  void RewriteValue(std::string_view name, JsonOut& value) {
    if (!value.is_string()) return;
    const std::string lead = name.empty() ? "" : std::string(name).append("=\"");
    const std::string text = lead + StringIn(value);
    const bool is_setting = name.starts_with("env.") || name.starts_with("flag.");
    const Changes changes = changes_to_({text, is_setting ? std::optional(Passage::kLaunch) : std::nullopt});
    if (!changes.empty()) value = Changed(text, changes, lead.size(), text.size());
  }

  void RewriteEvidence(JsonOut& evidence, Passage passage) {
    RewriteValue("", evidence["file"]);
    std::string& text = StringIn(evidence["text"]);
    const bool has_match = evidence.contains("match");
    size_t begin = has_match ? evidence["match"]["begin"].get<size_t>() : 0;
    const size_t end = has_match ? evidence["match"]["end"].get<size_t>() : 0;
    const Changes changes = changes_to_({text, passage, begin, end});
    for (const Masker::Change& change : changes) {
      if (change.begin < begin && begin < change.end) begin = change.begin;
    }
    if (has_match)
      evidence["match"] = {{"begin", Changed(text, changes, 0, begin).size()},
                           {"end", Changed(text, changes, 0, end).size()}};
    text = Changed(text, changes, 0, text.size());
  }

  // A key, or a flag and its value, may be spread over several.
  void RewriteLines(JsonOut& lines) {
    std::string text;
    for (JsonOut& line : lines) text.append(StringIn(line["text"])).push_back('\n');
    const Changes changes = changes_to_({text, Passage::kNearby});
    size_t begin = 0;
    for (JsonOut& line : lines) {
      const size_t end = begin + StringIn(line["text"]).size();
      line["text"] = Changed(text, changes, begin, end);
      begin = end + 1;
    }
  }

  void RewriteCommand(JsonOut& command, std::optional<Passage> passage) {
    const std::string text = StringIn(command);
    const Changes changes = changes_to_({text, passage});
    // Taking a quote out could leave what it had quoted bare.
    const bool keeps_quoting = std::ranges::all_of(
        changes, [&](const Masker::Change& change) { return text.find_first_of("'\"\\", change.begin) >= change.end; });
    command = keeps_quoting ? JsonOut(Changed(text, changes, 0, text.size())) : JsonOut();
  }

  ChangesTo changes_to_;
  Passage evidence_;
};

void LearnRulePhrases(const JsonOut& json, EngineWords& words) {
  if (!json.is_structured()) return;
  if (json.contains("rule_phrases") && json["rule_phrases"].is_array()) {
    for (const JsonOut& phrase : json["rule_phrases"]) words.Learn(phrase.get_ref<const std::string&>());
  }
  for (const JsonOut& inner : json) LearnRulePhrases(inner, words);
}

// Without `words` it hides only secrets, and gives nothing if there are none.
std::optional<Result> Masked(const Result& result, std::optional<EngineWords> words) {
  JsonOut json = JsonOf(result);
  if (words) LearnRulePhrases(json, *words);
  Masker masker = words ? Masker(*words) : Masker();
  const bool is_of_log = !std::holds_alternative<Preflight>(result) && !std::holds_alternative<Compatibility>(result);
  // Many texts come again and again.
  const auto key_of = [](const Masker::Text& it) {
    return std::string(it.text) + static_cast<char>(it.passage ? static_cast<int>(*it.passage) + 1 : 0);
  };
  std::unordered_map<std::string, std::optional<Changes>> texts;
  bool has_any = false;
  const auto study = [&](const Masker::Text& text) {
    if (texts.try_emplace(key_of(text)).second && masker.Study(text)) has_any = true;
    return Changes();
  };
  const auto hide = [&](const Masker::Text& text) {
    std::optional<Changes>& changes = texts[key_of(text)];
    if (!changes) changes = masker.ChangesTo(text);
    return *changes;
  };
  Rewriter(study, is_of_log).Rewrite(json);
  if (!has_any) return std::nullopt;
  Rewriter(hide, is_of_log).Rewrite(json);
  return ResultFromJson("the masked report", OnOneLine(json));
}

}  // namespace

std::optional<Result> WithoutSecrets(const Result& result) {
  // An answer about a device quotes neither a log nor a launch.
  if (std::holds_alternative<Compatibility>(result)) return std::nullopt;
  std::optional<Result> masked = Masked(result, std::nullopt);
  if (auto* preflight = masked ? std::get_if<Preflight>(&*masked) : nullptr) {
    preflight->suggested_command = std::get<Preflight>(result).suggested_command;
  }
  return masked;
}

Result ForSharing(const Result& result, const EngineWords& words) { return Masked(result, words).value_or(result); }

}  // namespace inferdiag::core
