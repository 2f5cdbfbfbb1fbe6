#include "report/masked_json.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <unordered_map>

#include "report/masker.h"

namespace inferdiag::core {
namespace {

using Changes = std::vector<Masker::Change>;
using ChangesTo = absl::FunctionRef<Changes(std::string_view text)>;

std::string& StringIn(JsonOut& json) { return json.get_ref<std::string&>(); }

// Changes every string and every name in a result, each with as much round it as helps to judge it.
class Rewriter {
 public:
  explicit Rewriter(ChangesTo changes_to) : changes_to_(changes_to) {}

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
    for (const auto& member : object.items()) RewriteMember(member.key(), member.value(), object);
    RewriteNames(object);
  }

  void RewriteFacts(JsonOut& facts) {
    for (const auto& fact : facts.items()) RewriteValue(fact.key(), fact.value());
    RewriteNames(facts);
  }

  void RewriteNames(JsonOut& object) {
    JsonOut renamed = JsonOut::object();
    for (const auto& member : object.items()) {
      const std::string& name = member.key();
      renamed[Changed(name, changes_to_(name), 0, name.size())] = std::move(member.value());
    }
    object = std::move(renamed);
  }

  void RewriteMember(const std::string& name, JsonOut& value, JsonOut& object) {
    if (name == "context" && value.is_array()) return RewriteLines(value);
    if (name == "facts" && value.is_object()) return RewriteFacts(value);
    if (!value.is_string()) return Rewrite(value);
    if (name == "text" && object.contains("match")) return RewriteEvidence(StringIn(value), object["match"]);
    if (name == "command" || name == "check" || name == "suggested_command") return RewriteCommand(value);
    RewriteValue(name == "host" ? name : "", value);
  }

  // As if it had been written name="value".
  void RewriteValue(std::string_view name, JsonOut& value) {
    if (!value.is_string()) return;
    const std::string lead = name.empty() ? "" : std::string(name).append("=\"");
    const std::string text = lead + StringIn(value);
    value = Changed(text, changes_to_(text), lead.size(), text.size());
  }

  void RewriteEvidence(std::string& text, JsonOut& match) {
    const Changes changes = changes_to_(text);
    auto begin = match["begin"].get<size_t>();
    for (const Masker::Change& change : changes) {
      if (change.begin < begin && begin < change.end) begin = change.begin;
    }
    match["begin"] = Changed(text, changes, 0, begin).size();
    match["end"] = Changed(text, changes, 0, match["end"].get<size_t>()).size();
    text = Changed(text, changes, 0, text.size());
  }

  // A key, or a flag and its value, may be spread over several.
  void RewriteLines(JsonOut& lines) {
    std::string text;
    for (JsonOut& line : lines) text.append(StringIn(line["text"])).push_back('\n');
    const Changes changes = changes_to_(text);
    size_t begin = 0;
    for (JsonOut& line : lines) {
      const size_t end = begin + StringIn(line["text"]).size();
      line["text"] = Changed(text, changes, begin, end);
      begin = end + 1;
    }
  }

  void RewriteCommand(JsonOut& command) {
    const std::string text = StringIn(command);
    const Changes changes = changes_to_(text);
    // Taking a quote out could leave what it had quoted bare.
    const bool keeps_quoting = std::ranges::all_of(
        changes, [&](const Masker::Change& change) { return text.find_first_of("'\"\\", change.begin) >= change.end; });
    command = keeps_quoting ? JsonOut(Changed(text, changes, 0, text.size())) : JsonOut();
  }

  ChangesTo changes_to_;
};

}  // namespace

JsonOut Masked(JsonOut result) {
  Masker masker;
  // Most names and many texts come again and again.
  std::unordered_map<std::string, std::optional<Changes>> texts;
  const auto study = [&](std::string_view text) {
    if (texts.try_emplace(std::string(text)).second) masker.Study(text);
    return Changes();
  };
  const auto hide = [&](std::string_view text) {
    std::optional<Changes>& changes = texts[std::string(text)];
    if (!changes) changes = masker.ChangesTo(text);
    return *changes;
  };
  Rewriter(study).Rewrite(result);
  Rewriter(hide).Rewrite(result);
  return result;
}

}  // namespace inferdiag::core
