#pragma once

#include <concepts>

#include "result/fields.h"

namespace inferdiag::core {

// Goes through the fields of a result at any depth, in the order of its JSON. If `visit(key, field)` can be called for
// a field's type, the walker calls it. Otherwise the walker looks inside the field. This changes every string:
//
//   auto lower = [](std::string_view key, std::string& text) { text = Lower(text); };
//   FieldWalker(lower).Enter(result);
//
// The key of a list's item is empty.
template <typename Visitor>
class FieldWalker {
 public:
  explicit FieldWalker(Visitor& visit) : visit_(visit) {}

  // A type that the walker does not know fails to compile, so no text can be missed.
  template <typename T>
  void Enter(T& value) {
    if constexpr (!std::is_scalar_v<T> && !std::same_as<T, std::string>) ListFields(*this, value);
  }
  template <typename T>
  void Enter(std::vector<T>& items) {
    for (T& item : items) (*this)("", item);
  }
  template <typename T>
  void Enter(NameMap<T>& entries) {
    for (auto& [name, value] : entries) (*this)(name, value);
  }
  void Enter(Fact& fact) {
    if (auto* text = std::get_if<std::string>(&fact.value)) (*this)("", *text);
  }

  // What ListFields() calls.
  template <typename T>
  void operator()(std::string_view key, T& value, auto... /*form*/) {
    if constexpr (std::invocable<Visitor&, std::string_view, T&>) {
      visit_(key, value);
    } else if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(key, *value);
    } else {
      Enter(value);
    }
  }
  void operator()(std::string_view /*key*/, NameMap<Fact>& facts, OnlySources /*form*/) {
    for (auto& [name, fact] : facts) Enter(fact.source);
  }
  void operator()(std::string_view /*key*/, NameMap<int64_t>& /*numbers*/, EntryOfMap /*form*/) {}
  void Computed(std::string_view /*key*/, const auto& /*value*/) {}
  void Object(std::string_view /*key*/, bool /*present*/, auto list) { list(*this); }
  void Check(std::string_view /*key*/, bool /*holds*/, std::string_view /*problem*/) {}

 private:
  Visitor& visit_;
};

}  // namespace inferdiag::core
