#include "scan/partial.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <array>
#include <optional>

#include "base/json/json_reader.h"
#include "base/json/json_writer.h"
#include "scan/partial_fields.h"

// Only the same release reads a partial result, so its JSON has no names for members, unlike a report's:
//
//   a struct                     the list of its members in partial_fields.h   [12, "KeyError: 3"]
//   a map                        the list of its entries                       [["rank", "0"]]
//   a rule                       its id                                        "gpu-lacks-bfloat16"
//   a string that is not UTF-8   its bytes in base 64                          {"base64": "/w=="}
namespace inferdiag::core {
namespace {

// Counts, line numbers and positions are added up later. Below this limit, their sums cannot overflow.
constexpr int64_t kLargestCount = int64_t{1} << 48;

template <typename T>
concept Described = requires(T& value) {
  PartialFields::Of(value);
};

struct FieldWriter {
  static JsonOut Write(std::signed_integral auto number) { return number; }
  static JsonOut Write(std::same_as<bool> auto flag) { return flag; }
  static JsonOut Write(uint64_t bits) { return static_cast<int64_t>(bits); }
  static JsonOut Write(const std::optional<int64_t>& number) { return OrNull(number); }
  static JsonOut Write(NamedEnum auto value) { return NameOf(value); }
  static JsonOut Write(const Rule* rule) { return rule->id; }
  static JsonOut Write(const std::string& bytes) {
    return bytes == ValidUtf8(bytes) ? JsonOut(bytes) : JsonOut{{"base64", absl::Base64Escape(bytes)}};
  }
  template <uint8_t kMostBytes>
  static JsonOut Write(const ShortText<kMostBytes>& bytes) {
    return Write(bytes.str());
  }
  template <typename Value>
  static JsonOut Write(const std::pair<const std::string, Value>& entry) {
    return JsonOut::array({Write(entry.first), Write(entry.second)});
  }
  static JsonOut Write(const std::ranges::range auto& items) {
    JsonOut list = JsonOut::array();
    for (const auto& item : items) list.push_back(Write(item));
    return list;
  }
  static JsonOut Write(const Described auto& value) {
    JsonOut list = JsonOut::array();
    std::apply([&](const auto&... fields) { (list.push_back(Write(fields)), ...); }, PartialFields::Of(value));
    return list;
  }
};

int64_t CountOf(const Json& json) {
  const int64_t count = json.Integer();
  if (count < 0 || count > kLargestCount) json.Fail("is out of range");
  return count;
}

class FieldReader {
 public:
  explicit FieldReader(const RuleSet& rules) : rules_(rules) {}

  static void Read(const Json& json, bool& flag) { flag = json.Flag(); }
  static void Read(const Json& json, int64_t& count) { count = CountOf(json); }
  static void Read(const Json& json, uint64_t& bits) { bits = static_cast<uint64_t>(json.Integer()); }
  static void Read(const Json& json, std::optional<int64_t>& number) { number = json.OptionalInteger(); }
  template <NamedEnum Enum>
  static void Read(const Json& json, Enum& value) {
    value = json.OneOf<Enum>();
  }
  static void Read(const Json& json, std::string& bytes) {
    if (!json.IsObject()) {
      bytes = json.String();
    } else if (!absl::Base64Unescape(json["base64"].String(), &bytes)) {
      json.Fail("is not base 64");
    }
  }
  template <uint8_t kMostBytes>
  static void Read(const Json& json, ShortText<kMostBytes>& bytes) {
    std::string whole;
    Read(json, whole);
    bytes = whole;
  }
  void Read(const Json& json, const Rule*& rule) const {
    rule = rules_.Find(json.String());
    if (rule == nullptr || rule->role >= Role::kNotice) json.Fail("is not a rule that matches lines");
  }
  template <typename Item>
  void Read(const Json& json, std::vector<Item>& items) const {
    json.ForEachItem([&](const Json& item) { Read(item, items.emplace_back()); });
  }
  template <typename Item, size_t kSize>
  void Read(const Json& json, std::array<Item, kSize>& items) const {
    std::apply([&](auto&... each) { this->ReadEach(json, each...); }, items);
  }
  template <typename Value>
  void Read(const Json& json, NameMap<Value>& map) const {
    json.ForEachItem([&](const Json& entry) {
      std::string name;
      Value value{};
      ReadEach(entry, name, value);
      map.emplace(std::move(name), std::move(value));
    });
  }
  void Read(const Json& json, Described auto& value) const {
    std::apply([&](auto&... fields) { this->ReadEach(json, fields...); }, PartialFields::Of(value));
    if (!PartialFields::IsSound(value)) json.Fail("is not something that a scan could have found");
  }

 private:
  void ReadEach(const Json& json, auto&... fields) const {
    const std::vector<Json> items = json.List([](const Json& item) { return item; });
    if (items.size() != sizeof...(fields)) json.Fail(absl::StrFormat("must be a list of %d", sizeof...(fields)));
    auto item = items.begin();
    (Read(*item++, fields), ...);
  }

  const RuleSet& rules_;
};

void CheckHeader(const Json& json, const Catalog& catalog) {
  if (!json.IsObject() || !json["kind"].IsString() || json["kind"].String() != "partial") {
    json.Fail("is not a partial result, as a scanner exports one");
  }
  if (json["schema_version"].Integer() != kReportSchema) json["schema_version"].Fail("is of another inferdiag");
  if (const std::string version = json["knowledge_version"].String(); version != catalog.version()) {
    json["knowledge_version"].Fail(absl::StrFormat("is %s, but here it is %s; use the same inferdiag and rules on both",
                                                   version, catalog.version()));
  }
  if (!json["sources"].IsList()) json["sources"].Fail("must be a list");
}

}  // namespace

std::string WritePartial(std::span<const ScannedSource* const> sources, int64_t bytes, const Catalog& catalog) {
  JsonOut json = {{"schema_version", kReportSchema},
                  {"knowledge_version", catalog.version()},
                  {"kind", "partial"},
                  {"bytes_scanned", bytes}};
  JsonOut& list = json["sources"] = JsonOut::array();
  for (const ScannedSource* source : sources) list.push_back(FieldWriter::Write(*source));
  return OnOneLine(json);
}

Partial ReadPartial(std::string_view name, std::string_view json, const Catalog& catalog) {
  Partial partial;
  ReadJson(name.empty() ? "the partial result" : name, json, Error::Kind::kBadInput, [&](const Json& root) {
    CheckHeader(root, catalog);
    partial.bytes = CountOf(root["bytes_scanned"]);
    const FieldReader reader(catalog.rules());
    root["sources"].ForEachItem([&](const Json& source) {
      reader.Read(source, partial.sources.emplace_back(ScannedSource{.facts = FactCollector(catalog.facts())}));
    });
  });
  return partial;
}

}  // namespace inferdiag::core
