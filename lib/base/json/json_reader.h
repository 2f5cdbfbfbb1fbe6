#pragma once

#include <absl/functional/function_ref.h>
#include <absl/strings/str_format.h>
#include <simdjson.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"
#include "base/error.h"
#include "base/language.h"
#include "base/text.h"

namespace inferdiag::core {

// A value in a JSON document that knows its place, so that every complaint can name it. A missing member is a null.
// It must not outlive the value that it was taken from.
class Json {
 public:
  struct Document {
    std::string_view name;
    Error::Kind error_kind;
    bool checked = false;  // Already, so that Allow() has nothing to do.
  };

  Json(const Document& document, simdjson::dom::element root) : document_(&document), value_(root) {}

  // False for null and for a missing member.
  explicit operator bool() const;
  bool IsString() const;
  bool IsInteger() const;
  bool IsList() const;
  bool IsObject() const;

  Json operator[](std::string_view key) const;
  // Fails on any other member, since a misspelt key would otherwise be ignored.
  void Allow(std::initializer_list<std::string_view> keys, std::initializer_list<std::string_view> more = {}) const;
  // Fails on a list of more than `most` items. `noun` is what the message calls them.
  void LimitItems(size_t most, std::string_view noun) const;
  // Both take null as empty.
  void ForEachItem(absl::FunctionRef<void(const Json&)> take) const;
  void ForEachMember(absl::FunctionRef<void(std::string_view, const Json&)> take) const;

  // These fail on a value of another type, and without a fallback on null.
  std::string String(std::optional<std::string_view> fallback = std::nullopt) const;
  std::string_view View() const;  // Valid while the document is being read.
  int64_t Integer(std::optional<int64_t> fallback = std::nullopt) const;
  std::string ScalarText() const;  // A string, a number, true or false.
  bool Flag() const;               // Null is false.
  Text BilingualText() const;
  std::vector<std::string> Strings() const;

  std::optional<int64_t> OptionalInteger() const { return *this ? std::optional(Integer()) : std::nullopt; }
  std::optional<bool> OptionalFlag() const { return *this ? std::optional(Flag()) : std::nullopt; }

  template <NamedEnum Enum>
  Enum OneOf(std::optional<Enum> fallback = std::nullopt) const {
    if (!*this && fallback) return *fallback;
    if (const auto value = EnumNamed<Enum>(String())) return *value;
    std::string names;
    for (const std::string_view name : NamesOf(Enum{})) names.append(names.empty() ? "" : ", ").append(name);
    Fail(absl::StrFormat(R"("%s" is not one of %s)", String(), names));
  }

  template <typename Read>
  auto List(Read read) const {
    std::vector<decltype(read(*this))> items;
    ForEachItem([&](const Json& item) { items.push_back(read(item)); });
    return items;
  }

  [[noreturn]] void Fail(std::string_view cause) const;

 private:
  Json(const Json& parent, std::optional<simdjson::dom::element> value, std::string_view key, size_t index)
      : document_(parent.document_), parent_(&parent), value_(value), key_(key), index_(index) {}

  template <typename T>
  T As(std::string_view description) const;
  std::string Place() const;

  const Document* document_;
  const Json* parent_ = nullptr;
  std::optional<simdjson::dom::element> value_;
  std::string_view key_;  // Empty for an item of a list.
  size_t index_ = 0;
};

// Faults in the syntax, and those that `read` finds, are thrown as errors of `kind` that begin with `name`.
void ReadJson(std::string_view name, std::string_view text, Error::Kind kind,
              absl::FunctionRef<void(const Json&)> read);

// For JSON that the build has checked, and that is followed by simdjson's padding.
void ReadPackedJson(std::string_view text, absl::FunctionRef<void(const Json&)> read);

// Every value in a document but the nulls, with the keys above it joined by dots. An array's items have their number
// for a key only if `numbered`.
void ForEachLeaf(const Json& json, bool numbered, absl::FunctionRef<void(const std::string&, std::string)> take);
// Likewise unnumbered, with the values that share a path joined by commas.
NameMap<std::string> Flatten(const Json& json);

}  // namespace inferdiag::core
