#include "launch/shell/shell_lexer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/limits.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

bool IsAnyOf(char byte, std::string_view bytes) { return bytes.find(byte) != std::string_view::npos; }

// The length of the quoted text at the start, including the quotes. With `escapes`, a backslash escapes the next byte.
size_t LengthOfQuoted(std::string_view text, bool escapes) {
  for (size_t at = 1; at < text.size(); at += escapes && text[at] == '\\' ? 2 : 1) {
    if (text[at] == text.front()) return at + 1;
  }
  return text.size();
}

// The length from the opening bracket at the start to its closing bracket.
size_t LengthOfBracketed(std::string_view text) {
  const char close = text.front() == '{' ? '}' : ')';
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == text.front()) ++depth;
    if (text[at] == close && --depth == 0) return at + 1;
    if (IsAnyOf(text[at], "\"'")) {
      at += LengthOfQuoted(text.substr(at), text[at] == '"') - 1;
    } else if (text[at] == '\\') {
      ++at;
    }
  }
  return text.size();
}

// The length of the $NAME, ${...}, $(...), $'...' or `...` at the start.
size_t LengthOfExpansion(std::string_view text, bool quoted) {
  static const auto& plain = *new Pattern(R"(\$(?:[A-Za-z_]\w*|[\d@*#?$!])?)");
  if (text.starts_with('`')) return LengthOfQuoted(text, true);
  if (text.starts_with("$'") && !quoted) return 1 + LengthOfQuoted(text.substr(1), true);
  if (text.starts_with("${") || text.starts_with("$(")) return 1 + LengthOfBracketed(text.substr(1));
  return plain.MatchStartOf(text)->end;
}

}  // namespace

// Quotes the known parts of the word, and leaves the unresolved parts for the user's shell to expand.
std::string ShellLexer::PartialWord::Written() const {
  const std::string_view whole = Trim(text, {"\0", 1});
  if (unresolved.empty() || whole.size() != text.size()) return resolved ? QuotePath(whole) : WordOf(whole).written;
  std::string written;
  size_t done = 0;
  for (const Unresolved& span : unresolved) {
    if (span.begin > done) written += (done == 0 ? QuotePath : ShellWord)(whole.substr(done, span.begin - done));
    done = span.begin + span.size;
    // Without quotes, a letter after the variable would become part of its name.
    const bool needs_quotes = span.quoted || (done < whole.size() && !IsAnyOf(whole[done], "/:,.-"));
    const std::string_view quote = needs_quotes ? "\"" : "";
    written.append(quote).append(whole.substr(span.begin, span.size)).append(quote);
  }
  return done < whole.size() ? written + ShellWord(whole.substr(done)) : written;
}

void ShellLexer::Fail(int64_t line, std::string_view cause) const {
  const std::string place = line == 0 ? "" : absl::StrFormat(":%d", line);
  throw Error(Error::Kind::kBadInput, absl::StrFormat("%s%s: %s", name_.empty() ? "the command" : name_, place, cause));
}

void ShellLexer::CountExpandedBytes(size_t bytes) {
  expanded_bytes_ += bytes;
  if (expanded_bytes_ > limits::kExpandedLaunchBytes)
    Fail(line_,
         absl::StrFormat("its variables expand to more than the limit of %d bytes", limits::kExpandedLaunchBytes));
}

std::string_view ShellLexer::Take(size_t count) {
  const std::string_view taken = rest().substr(0, count);
  at_ += taken.size();
  if (line_ > 0) line_ += std::ranges::count(taken, '\n');
  return taken;
}

// Skips a backslash that continues the line. Pasted text often has spaces after the backslash.
bool ShellLexer::SkipContinuation() {
  if (!rest().starts_with('\\')) return false;
  const size_t after = rest().find_first_not_of(" \t", 1);
  if (after != std::string_view::npos && rest()[after] != '\n') return false;
  Take(after == std::string_view::npos ? after : after + 1);
  return true;
}

bool ShellLexer::SkipRedirection() {
  static const auto& redirection = *new Pattern(R"([\d&]?(?:<<<|(?P<here><<)-?|>>|[<>][&|]?)[ \t]*)");
  // <model> in a command from documentation is a placeholder, not two redirections.
  static const auto& placeholder = *new Pattern(R"(<[\w ./-]+>)");
  if (variables_ == nullptr || rest().substr(0, 2).find_first_of("<>") == std::string_view::npos) return false;
  const std::optional<Match> match = redirection.MatchStartOf(rest());
  if (!match || placeholder.MatchStartOf(rest())) return false;
  Take(match->end);
  const std::vector<Word> target = TakeWord(false);
  if (!(*match)["here"].empty() && !target.empty()) here_document_ends_.push_back(target.front().text);
  return true;
}

void ShellLexer::SkipHereDocuments() {
  for (const std::string& end : std::exchange(here_document_ends_, {})) {
    while (!rest().empty() && Trim(Take(std::min(rest().find('\n'), rest().size()) + 1)) != end) {
    }
  }
}

bool ShellLexer::SkipToToken() {
  while (!rest().empty()) {
    if (IsAnyOf(rest().front(), variables_ == nullptr ? " \t\n" : " \t")) {
      Take(1);
    } else if (variables_ != nullptr && (rest().starts_with('#') || rest().starts_with("```"))) {
      Take(rest().find('\n'));
    } else if (!SkipContinuation() && !SkipRedirection()) {
      return true;
    }
  }
  return false;
}

std::string_view ShellLexer::TakeOperator() {
  if (rest().starts_with("((")) return Take(LengthOfBracketed(rest()));
  for (const std::string_view known : {"&&", "||", ";;", ";", "&", "|", "(", ")", "\n"}) {
    if (!rest().starts_with(known)) continue;
    Take(known.size());
    if (known == "\n") SkipHereDocuments();
    return known;
  }
  return {};
}

std::optional<std::string> ShellLexer::ValueOf(std::string_view expansion) const {
  static const auto& syntax =
      *new Pattern(R"(^\$(?:(?P<plain>\w+)|\{(?P<name>\w+)(?:(?P<sign>:?[-=])["']?(?P<fallback>[^$`"']*)["']?)?\})$)");
  // People write `# text` in backticks to put a comment inside a command that spans several lines.
  if (expansion.starts_with("`#")) return "";
  const std::optional<Match> match = syntax.Find(expansion);
  if (!match) return std::nullopt;
  const auto found = variables_->find((*match)["plain"].empty() ? (*match)["name"] : (*match)["plain"]);
  const std::string_view sign = (*match)["sign"];
  const std::string fallback((*match)["fallback"]);
  if (found == variables_->end()) return sign.empty() ? std::nullopt : std::optional(fallback);
  const ShellVariable& variable = found->second;
  if (!variable.known || variable.items.size() != 1 || !variable.items.front().resolved) return std::nullopt;
  return variable.items.front().text.empty() && sign.starts_with(':') ? fallback : variable.items.front().text;
}

void ShellLexer::TakeExpansion(PartialWord& partial, bool quoted) {
  const std::string_view expansion = Take(LengthOfExpansion(rest(), quoted));
  std::optional<std::string> value = expansion == "$" ? "$" : ValueOf(expansion);
  partial.expanded = partial.expanded || value;
  partial.resolved = partial.resolved && value;
  if (!value) partial.unresolved.push_back({partial.text.size(), expansion.size(), quoted});
  if (value && partial.split && !quoted) {
    std::ranges::replace_if(
        *value, [](char byte) { return IsAnyOf(byte, kWhiteSpace); }, '\0');
  }
  if (value) CountExpandedBytes(value->size());
  partial.text += value ? std::string_view(*value) : expansion;
}

void ShellLexer::TakeDoubleQuoted(PartialWord& partial) {
  const int64_t opened = line_;
  for (Take(1); !rest().starts_with('"');) {
    if (rest().empty()) Fail(opened, "a \" is never closed");
    if (SkipContinuation()) continue;
    if (variables_ != nullptr && IsAnyOf(rest().front(), "$`")) {
      TakeExpansion(partial, true);
      continue;
    }
    if (rest().size() > 1 && rest().front() == '\\' && IsAnyOf(rest()[1], "$`\"\\")) Take(1);
    partial.text += Take(1);
  }
  Take(1);
}

// Takes "${NAME[@]}", if the array is known.
std::optional<std::vector<Word>> ShellLexer::TakeWholeArray() {
  static const auto& whole = *new Pattern(R"((?P<word>"?\$\{(?P<name>\w+)\[[@*]\]\}"?)(?:[\s;&|)]|$))");
  if (variables_ == nullptr || rest().substr(0, 2).find('$') == std::string_view::npos) return std::nullopt;
  const std::optional<Match> match = whole.MatchStartOf(rest());
  const auto found = match ? variables_->find((*match)["name"]) : variables_->end();
  if (found == variables_->end() || !found->second.known) return std::nullopt;
  Take((*match)["word"].size());
  for (const Word& item : found->second.items) CountExpandedBytes(sizeof(item) + item.text.size());
  return found->second.items;
}

void ShellLexer::TakePiece(PartialWord& partial) {
  const char byte = rest().front();
  if (byte == '"') {
    TakeDoubleQuoted(partial);
  } else if (byte == '\'') {
    const size_t close = rest().find('\'', 1);
    if (close == std::string_view::npos) Fail(line_, "a ' is never closed");
    partial.text += Take(close + 1).substr(1, close - 1);
  } else if (variables_ != nullptr && IsAnyOf(byte, "$`")) {
    TakeExpansion(partial, false);
  } else {
    partial.has_placeholder = partial.has_placeholder || (byte == '<' && variables_ != nullptr);
    partial.resolved = partial.resolved && !partial.has_placeholder;
    const auto is_plain = [](char it) {
      return absl::ascii_isalnum(it) || it == '-' || it == '_' || it == '/' || it == '.';
    };
    const std::string_view ahead = rest();
    const auto plain = static_cast<size_t>(std::find_if_not(ahead.begin(), ahead.end(), is_plain) - ahead.begin());
    if (plain > 0) {
      partial.text += Take(plain);
    } else {
      partial.text += Take(byte == '\\' ? 2 : 1).back();
    }
  }
  partial.quoted = partial.quoted || byte == '"' || byte == '\'';
}

std::vector<Word> ShellLexer::TakeWord(bool split) {
  if (std::optional<std::vector<Word>> items = TakeWholeArray()) return *std::move(items);
  const size_t begin = at_;
  size_t end = at_;
  const int64_t line = line_;
  PartialWord partial{.split = split};
  while (!rest().empty() && !IsAnyOf(rest().front(), variables_ == nullptr ? " \t\n" : " \t\n;&|()")) {
    if (SkipContinuation()) continue;
    if (rest().front() == '>' && variables_ != nullptr && !partial.has_placeholder) break;
    TakePiece(partial);
    end = at_;
  }
  return FinishWord(partial, text_.substr(begin, end - begin), line);
}

std::vector<Word> ShellLexer::FinishWord(const PartialWord& partial, std::string_view written, int64_t line) {
  const std::vector<std::string_view> fields = Split(partial.text, '\0');
  std::vector<Word> words;
  for (const std::string_view field : fields) {
    if (field.empty() && (!partial.quoted || fields.size() > 1)) continue;
    Word& word = words.emplace_back(WordOf(field, line));
    if (variables_ == nullptr) continue;
    if (fields.size() > 1) {
      CountExpandedBytes(sizeof(word));
      word.resolved = word.resolved || partial.resolved;
      if (word.resolved) word.written = QuotePath(field);
    } else {
      word.resolved = partial.resolved;
      word.written = partial.expanded ? partial.Written() : std::string(written);
    }
  }
  return words;
}

std::vector<Word> SplitWords(std::string_view name, std::string_view text, int64_t line) {
  size_t expanded_bytes = 0;
  ShellLexer lexer({name, text, line}, nullptr, expanded_bytes);
  std::vector<Word> words;
  while (lexer.SkipToToken()) {
    for (Word& word : lexer.TakeWord(false)) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace inferdiag::core
