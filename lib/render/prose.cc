#include "render/prose.h"

#include "match/pattern.h"

namespace inferdiag::core::sharing {

Prose Prose::Words(std::string_view text) {
  static const auto& code = *new Pattern("`(?P<code>[^`]+)`");
  Prose prose;
  while (const std::optional<Match> match = code.Find(text)) {
    prose.Add(Run::Kind::kWords, text.substr(0, match->begin)).Add(Run::Kind::kCode, (*match)["code"]);
    text.remove_prefix(match->end);
  }
  return prose.Add(Run::Kind::kWords, text);
}

Prose Prose::Code(std::string_view text) { return Prose().Add(Run::Kind::kCode, text); }

Prose Prose::Link(std::string_view url) {
  static const auto& plain = *new Pattern(R"(https?://[\w.-]+(?::\d+)?(?:[/?#][\w./?#&=%+~:,;@!*()-]*)?)");
  return Prose().Add(plain.MatchesAllOf(url) ? Run::Kind::kLink : Run::Kind::kCode, url);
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

}  // namespace inferdiag::core::sharing
