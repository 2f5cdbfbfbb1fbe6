#include "mask/masked_result.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "mask/masker.h"
#include "result/report_reader.h"

namespace inferdiag::core {
namespace {

using Replacements = std::vector<Masker::Replacement>;
using FindReplacements = absl::FunctionRef<Replacements(const Masker::Text& text)>;

std::string& StringIn(JsonOut& json) { return json.get_ref<std::string&>(); }

// Applies replacements to every string in a result. Each string is examined with its context, such as its name or the
// lines around it. This works on the JSON, so that a field that is added later is masked too.
class Rewriter {
 public:
  Rewriter(FindReplacements find, bool quotes_log)
      : find_(find), evidence_kind_(quotes_log ? TextKind::kEvidence : TextKind::kLaunch) {}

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
    const TextKind single_evidence = object.contains("disposition") ? evidence_kind_ : TextKind::kContext;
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
      renamed[WithReplacements(name, find_({name}), 0, name.size())] = std::move(member.value());
    }
    object = std::move(renamed);
  }

  void RewriteMember(const std::string& name, JsonOut& value) {
    if (name == "context" && value.is_array()) return RewriteLines(value);
    if (name == "evidence" && value.is_array()) {
      for (JsonOut& evidence : value) RewriteEvidence(evidence, evidence_kind_);
    } else if (value.is_object() &&
               (name == "facts" || name == "fact_sources" || name == "engines" || name == "devices")) {
      for (const auto& it : value.items())
        it.value().is_string() ? RewriteValue(it.key(), it.value()) : Rewrite(it.value());
      RewriteNames(value);
    } else if (!value.is_string()) {
      Rewrite(value);
    } else if (name == "command" || name == "check" || name == "suggested_command") {
      RewriteCommand(value, name == "suggested_command" ? std::optional(TextKind::kLaunch) : std::nullopt);
    } else if (!IsEnumField(name)) {
      RewriteValue(name == "host" ? name : "", value);
    }
  }

  // These fields hold the names of enums. The JSON reader accepts only known names, so they cannot leak anything.
  static bool IsEnumField(std::string_view name) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"kind", "language", "status", "outcome", "category", "severity", "confidence", "phase", "part", "verdict"});
    return std::ranges::count(kNames, name) > 0;
  }

  // Examines the value as if it were written name="value". A variable or a flag may be set to free text.
  void RewriteValue(std::string_view name, JsonOut& value) {
    if (!value.is_string()) return;
    const std::string lead = name.empty() ? "" : std::string(name).append("=\"");
    const std::string text = lead + StringIn(value);
    const bool is_setting = name.starts_with("env.") || name.starts_with("flag.");
    const Replacements replacements = find_({text, is_setting ? std::optional(TextKind::kLaunch) : std::nullopt});
    if (!replacements.empty()) value = WithReplacements(text, replacements, lead.size(), text.size());
  }

  void RewriteEvidence(JsonOut& evidence, TextKind kind) {
    RewriteValue("", evidence["file"]);
    std::string& text = StringIn(evidence["text"]);
    const bool has_match = evidence.contains("match");
    size_t begin = has_match ? evidence["match"]["begin"].get<size_t>() : 0;
    const size_t end = has_match ? evidence["match"]["end"].get<size_t>() : 0;
    const Replacements replacements = find_({text, kind, begin, end});
    for (const Masker::Replacement& replacement : replacements) {
      if (replacement.begin < begin && begin < replacement.end) begin = replacement.begin;
    }
    if (has_match)
      evidence["match"] = {{"begin", WithReplacements(text, replacements, 0, begin).size()},
                           {"end", WithReplacements(text, replacements, 0, end).size()}};
    text = WithReplacements(text, replacements, 0, text.size());
  }

  // Examines the lines as one text, because a private key, or a flag and its value, may span several lines.
  void RewriteLines(JsonOut& lines) {
    std::string text;
    for (JsonOut& line : lines) text.append(StringIn(line["text"])).push_back('\n');
    const Replacements replacements = find_({text, TextKind::kContext});
    size_t begin = 0;
    for (JsonOut& line : lines) {
      const size_t end = begin + StringIn(line["text"]).size();
      line["text"] = WithReplacements(text, replacements, begin, end);
      begin = end + 1;
    }
  }

  void RewriteCommand(JsonOut& command, std::optional<TextKind> kind) {
    const std::string text = StringIn(command);
    const Replacements replacements = find_({text, kind});
    // Drop the command if masking would remove a quote or a backslash. A shell could then run text that had been
    // quoted.
    const bool keeps_quoting = std::ranges::all_of(replacements, [&](const Masker::Replacement& replacement) {
      return text.find_first_of("'\"\\", replacement.begin) >= replacement.end;
    });
    command = keeps_quoting ? JsonOut(WithReplacements(text, replacements, 0, text.size())) : JsonOut();
  }

  FindReplacements find_;
  TextKind evidence_kind_;
};

void LearnRulePhrases(const JsonOut& json, EngineWords& words) {
  if (!json.is_structured()) return;
  if (json.contains("rule_phrases") && json["rule_phrases"].is_array()) {
    for (const JsonOut& phrase : json["rule_phrases"]) words.Learn(phrase.get_ref<const std::string&>());
  }
  for (const JsonOut& inner : json) LearnRulePhrases(inner, words);
}

// Without `words`, this masks only secrets, and returns nothing if there are none.
std::optional<Result> Masked(const Result& result, std::optional<EngineWords> words) {
  JsonOut json = JsonOf(result);
  if (words) LearnRulePhrases(json, *words);
  Masker masker = words ? Masker(*words) : Masker();
  const bool quotes_log = !std::holds_alternative<Preflight>(result) && !std::holds_alternative<Compatibility>(result);
  // Many texts repeat, so each distinct text is examined once.
  const auto key_of = [](const Masker::Text& it) {
    return std::string(it.text) + static_cast<char>(it.kind ? static_cast<int>(*it.kind) + 1 : 0);
  };
  std::unordered_map<std::string, std::optional<Replacements>> texts;
  bool has_any = false;
  const auto learn = [&](const Masker::Text& text) {
    if (texts.try_emplace(key_of(text)).second && masker.Learn(text)) has_any = true;
    return Replacements();
  };
  const auto mask = [&](const Masker::Text& text) {
    std::optional<Replacements>& replacements = texts[key_of(text)];
    if (!replacements) replacements = masker.ReplacementsIn(text);
    return *replacements;
  };
  Rewriter(learn, quotes_log).Rewrite(json);
  if (!has_any) return std::nullopt;
  Rewriter(mask, quotes_log).Rewrite(json);
  return ResultFromJson("the masked report", OnOneLine(json));
}

}  // namespace

std::optional<Result> WithoutSecrets(const Result& result) {
  // A compat result quotes neither a log nor a launch.
  if (std::holds_alternative<Compatibility>(result)) return std::nullopt;
  std::optional<Result> masked = Masked(result, std::nullopt);
  if (auto* preflight = masked ? std::get_if<Preflight>(&*masked) : nullptr) {
    preflight->suggested_command = std::get<Preflight>(result).suggested_command;
  }
  return masked;
}

Result ForSharing(const Result& result, const EngineWords& words) { return Masked(result, words).value_or(result); }

}  // namespace inferdiag::core
