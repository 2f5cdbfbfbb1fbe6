#include "result/report_writer.h"

#include <absl/functional/function_ref.h>

#include "result/fields.h"

namespace inferdiag::core {
namespace {

// Builds a JSON object from the fields that ListFields() passes to it.
class FieldWriter {
 public:
  template <typename T>
  static JsonOut Write(const T& value) {
    if constexpr (NamedEnum<T>) {
      return NameOf(value);
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
      return value;
    } else {
      FieldWriter field;
      ListFields(field, value);
      return std::move(field).Take();
    }
  }
  static JsonOut Write(const Fact& fact) {
    return std::visit([](const auto& value) { return JsonOut(value); }, fact.value);
  }
  template <typename T>
  static JsonOut Write(const std::optional<T>& value) {
    return value ? Write(*value) : JsonOut();
  }
  template <typename T>
  static JsonOut Write(const std::vector<T>& items) {
    return List(items, [](const T& item) { return Write(item); });
  }
  template <typename T>
  static JsonOut Write(const NameMap<T>& entries) {
    FieldWriter field;
    for (const auto& [name, value] : entries) field(name, value);
    return std::move(field).Take();
  }

  void operator()(std::string_view key, const auto& value) { Set(key, Write(value)); }
  template <typename Enum>
  void operator()(std::string_view key, const auto& value, IfUnknown<Enum> /*form*/) {
    Set(key, Write(value));
  }
  void operator()(std::string_view key, const std::string& text, NullIfEmpty /*form*/) { Set(key, OrNull(text)); }
  void operator()(std::string_view key, const auto& value, OmittedIfEmpty /*form*/) {
    if (!IsEmpty(value)) Set(key, Write(value));
  }
  void operator()(std::string_view key, const std::vector<std::string>& texts, AsTextObjects /*form*/) {
    Set(key, List(texts, [](const std::string& text) { return JsonOut{{"text", text}}; }));
  }
  void operator()(std::string_view key, const auto& items, KeyedByName /*form*/) {
    Object(key, true, [&](FieldWriter& field) {
      for (const auto& item : items) field(item.name, item);
    });
  }
  void operator()(std::string_view key, const NameMap<Fact>& facts, OnlySources /*form*/) {
    Object(key, true, [&](FieldWriter& field) {
      for (const auto& [name, fact] : facts) field.Set(name, Write(fact.source));
    });
  }
  void operator()(std::string_view key, const NameMap<int64_t>& entries, EntryOfMap /*form*/) {
    const auto found = entries.find(key);
    Set(key, found == entries.end() ? JsonOut() : JsonOut(found->second));
  }

  void Computed(std::string_view key, const auto& value) { Set(key, Write(value)); }
  void Object(std::string_view key, bool present, absl::FunctionRef<void(FieldWriter&)> list) {
    if (!present) return;
    FieldWriter field;
    list(field);
    Set(key, std::move(field).Take());
  }
  void Check(std::string_view /*key*/, bool /*holds*/, std::string_view /*problem*/) {}

 private:
  static bool IsEmpty(const auto& container) { return container.empty(); }
  template <typename T>
  static bool IsEmpty(const std::optional<T>& value) {
    return !value;
  }

  void Set(std::string_view key, JsonOut value) { members_.emplace_back(key, std::move(value)); }
  JsonOut Take() && {
    return JsonOut::object_t(std::move_iterator(members_.begin()), std::move_iterator(members_.end()));
  }

  // Not a JsonOut yet, because a JsonOut object copies all its members whenever it grows.
  std::vector<std::pair<std::string, JsonOut>> members_;
};

}  // namespace

JsonOut JsonOf(const Result& result) { return FieldWriter::Write(result); }

JsonOut MembersOf(const Report& report) { return FieldWriter::Write(report); }

JsonOut WriteFix(const Fix& fix) { return FieldWriter::Write(fix); }

JsonOut Envelope(const std::string& knowledge_version, const JsonOut& members) {
  JsonOut json = {{"schema_version", kReportSchema}, {"knowledge_version", knowledge_version}};
  json.update(members);
  return json;
}

}  // namespace inferdiag::core
