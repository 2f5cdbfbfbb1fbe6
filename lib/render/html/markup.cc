#include "render/html/markup.h"

#include <absl/strings/str_replace.h>

#include "render/terminal/terminal.h"

namespace inferdiag::core::render {
namespace {

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

}  // namespace

Markup::Markup(const std::string& text) : html_(Escaped(text)) {}

Markup::Markup(const Prose& prose) {
  for (const auto& [kind, text] : prose.runs()) {
    if (kind == Prose::Run::Kind::kLink) {
      *this += Element("a", {{"href", text}, {"rel", "noopener noreferrer"}}, {text});
    } else {
      *this += kind == Prose::Run::Kind::kWords ? Markup(text) : Element("code", {}, {text});
    }
  }
}

Markup::Markup(const std::vector<Markup>& pieces) {
  for (const Markup& piece : pieces) *this += piece;
}

Markup Markup::Raw(Literal html) {
  Markup markup;
  markup.html_ = html.text();
  return markup;
}

Markup Markup::VoidElement(Literal name, std::initializer_list<Attribute> attributes) {
  Markup markup;
  markup.html_.append("<").append(name.text());
  for (const Attribute& attribute : attributes) {
    markup.html_.append(" ").append(attribute.name.text()).append("=\"").append(Escaped(attribute.value)).append("\"");
  }
  markup.html_.append(">");
  return markup;
}

Markup Markup::Element(Literal name, std::initializer_list<Attribute> attributes,
                       std::initializer_list<Markup> children) {
  Markup markup = VoidElement(name, attributes);
  for (const Markup& child : children) markup += child;
  markup.html_.append("</").append(name.text()).append(">");
  return markup;
}

Markup& Markup::operator+=(const Markup& more) {
  html_ += more.html_;
  return *this;
}

Markup Tag(Literal name, std::string_view classes, std::initializer_list<Markup> children) {
  if (classes.empty()) return Markup::Element(name, {}, children);
  return Markup::Element(name, {{"class", std::string(classes)}}, children);
}

}  // namespace inferdiag::core::render
