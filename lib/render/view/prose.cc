#include "render/view/prose.h"

#include "match/pattern.h"

namespace inferdiag::core::render {

Prose Prose::Words(std::string_view text) {
  Prose prose;
  for (size_t open = text.find('`'); open != std::string_view::npos; open = text.find('`')) {
    const size_t close = text.find('`', open + 1);
    if (close == std::string_view::npos) break;
    if (close == open + 1) {  // Of two backticks in a row, only the second can open code.
      prose.Add(Run::Kind::kWords, text.substr(0, close));
      text.remove_prefix(close);
    } else {
      prose.Add(Run::Kind::kWords, text.substr(0, open)).Add(Run::Kind::kCode, text.substr(open + 1, close - open - 1));
      text.remove_prefix(close + 1);
    }
  }
  return prose.Add(Run::Kind::kWords, text);
}

Prose Prose::Code(std::string_view text) { return Prose().Add(Run::Kind::kCode, text); }

Prose Prose::Quote(std::string_view text) { return Prose().Add(Run::Kind::kQuote, text); }

Prose Prose::Link(std::string_view url) {
  static const auto& plain = *new Pattern(R"(https?://[\w.-]+(?::\d+)?(?:[/?#][\w./?#&=%+~:,;@!*()-]*)?)");
  return Prose().Add(plain.MatchesAllOf(url) ? Run::Kind::kLink : Run::Kind::kQuote, url);
}

Prose& Prose::Append(const Prose& more, std::string_view separator) {
  if (!empty() && !more.empty()) Add(Run::Kind::kWords, separator);
  for (const Run& run : more.runs_) Add(run.kind, run.text);
  return *this;
}

Prose& Prose::Add(Run::Kind kind, std::string_view text) {
  if (text.empty()) return *this;
  if (kind == Run::Kind::kWords && !empty() && runs_.back().kind == kind) {
    runs_.back().text.append(text);
  } else {
    runs_.push_back({kind, std::string(text)});
  }
  return *this;
}

}  // namespace inferdiag::core::render
