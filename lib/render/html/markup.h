#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "render/prose.h"

namespace inferdiag::core::sharing {

// Text from the source code, and so not from a log.
class Literal {
 public:
  template <size_t kSize>
  constexpr Literal(const char (&text)[kSize]) : text_(text, kSize - 1) {}  // NOLINT(modernize-avoid-c-arrays)

  constexpr std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

// A piece of HTML. Strings are escaped on their way in, and only a Literal can name an element or an attribute or go in
// as it is, so no text can become markup.
class Markup {
 public:
  struct Attribute {
    Literal name;
    std::string value;
  };

  Markup() = default;
  Markup(const std::string& text);
  Markup(const Prose& prose);

  static Markup Raw(Literal html);
  static Markup Element(Literal name, std::initializer_list<Attribute> attributes,
                        std::initializer_list<Markup> children = {});
  // One that has no end tag.
  static Markup VoidElement(Literal name, std::initializer_list<Attribute> attributes);

  Markup& operator+=(const Markup& more);
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

// An element with no attribute but its classes, if any.
Markup Tag(Literal name, std::string_view classes, std::initializer_list<Markup> children);

}  // namespace inferdiag::core::sharing
