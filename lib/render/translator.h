#pragma once

#include <array>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "render/messages.h"

namespace inferdiag::core {

// Gives messages in one language: `translate(messages::kLine, 12)` is "line 12" or "第 12 行".
class Translator {
 public:
  explicit Translator(Language language) : language_(language) {}

  template <typename... Values>
  std::string operator()(const Message& message, const Values&... values) const {
    return messages::Filled(message.In(language_), {AsText(values)...});
  }

  // The message for a value of an enumeration.
  template <size_t kCount, NamedEnum Enum>
  std::string operator()(const std::array<Message, kCount>& table, Enum value) const {
    static_assert(kCount == NamesOf(Enum{}).size(), "the table needs one message for each value");
    return (*this)(table.at(static_cast<size_t>(value)));
  }

  // Leaves out empty parts.
  std::string Join(std::vector<std::string> parts, const Message& separator = messages::kComma) const {
    std::erase(parts, "");
    return core::Join(parts, separator.In(language_));
  }

  // Empty if the text is empty.
  std::string InBrackets(std::string_view text) const {
    return text.empty() ? "" : (*this)(messages::kInBrackets, text);
  }

  // The first `most` items and then "and 5 more". One extra item is kept, because "and 1 more" would save no room.
  std::string JoinFirstFew(std::vector<std::string> items, size_t most) const {
    if (items.size() > most + 1) {
      items[most] = (*this)(messages::kAndMore, items.size() - most);
      items.resize(most + 1);
    }
    return Join(std::move(items));
  }

  Language language() const { return language_; }

 private:
  static std::string_view AsText(std::string_view text) { return text; }
  static std::string AsText(std::integral auto number) { return std::to_string(number); }

  Language language_;
};

}  // namespace inferdiag::core
