#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "render/view/prose.h"

namespace inferdiag::core::render {

// A string literal. It comes from our source code, so it cannot be text from a log.
class Literal {
 public:
  template <size_t kSize>
  constexpr Literal(const char (&text)[kSize]) : text_(text, kSize - 1) {}  // NOLINT(modernize-avoid-c-arrays)

  constexpr std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

// A piece of HTML. Every string that is added is escaped. Only a Literal can be added unescaped, or be the name of an
// element or an attribute. So text from a log can never become markup.
class Markup {
 public:
  struct Attribute {
    Literal name;
    std::string value;
  };

  Markup() = default;
  Markup(const std::string& text);
  Markup(const Prose& prose);
  Markup(const std::vector<Markup>& pieces);

  static Markup Raw(Literal html);
  static Markup Element(Literal name, std::initializer_list<Attribute> attributes,
                        std::initializer_list<Markup> children = {});
  // An element that has no end tag, such as <meta>.
  static Markup VoidElement(Literal name, std::initializer_list<Attribute> attributes);

  Markup& operator+=(const Markup& more);
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

// An element whose only attribute is `class`. `classes` may be empty.
Markup Tag(Literal name, std::string_view classes, std::initializer_list<Markup> children);

// One element for each item, as in `TagEach("li", names)`.
template <typename Item>
std::vector<Markup> TagEach(Literal name, const std::vector<Item>& items) {
  std::vector<Markup> elements;
  elements.reserve(items.size());
  for (const Item& item : items) elements.push_back(Tag(name, "", {item}));
  return elements;
}

}  // namespace inferdiag::core::render
