#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "base/pattern.h"
#include "report/sensitive.h"

namespace inferdiag::core {
namespace {

using Kind = Sensitive::Kind;

// What a name is set to.
struct GivenValue {
  enum class Form { kBare, kQuoted, kBracketed };

  Form form = Form::kBare;
  std::string_view text;  // Without its quotes or brackets.
  std::string_view rest;  // What follows on the line.
};

// Where the string that `line` is inside ends. JSON inside JSON has backslashes before its quotes, as `quote` then has.
size_t EndOfString(std::string_view line, std::string_view quote) {
  const size_t depth = quote.size();
  size_t backslashes = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == quote.back() && backslashes % (2 * depth) == depth - 1) {
      // A shell and some loggers leave an apostrophe inside, as in 'what's this'.
      const bool closes = at + 1 == line.size() || !absl::ascii_isalnum(line[at + 1]);
      if (closes) return at + 1 - depth;
    }
    backslashes = line[at] == '\\' ? backslashes + 1 : 0;
  }
  return line.size();
}

std::string_view OpeningQuote(std::string_view text) {
  const size_t at = text.substr(0, 8).find_first_not_of('\\');
  return at != std::string_view::npos && (text[at] == '"' || text[at] == '\'') ? text.substr(0, at + 1) : "";
}

size_t EndOfBrackets(std::string_view line) {
  int depth = 1;
  for (size_t at = 0; at < line.size(); ++at) {
    if (const std::string_view quote = OpeningQuote(line.substr(at)); !quote.empty()) {
      at += EndOfString(line.substr(at + quote.size()), quote) + 2 * quote.size() - 1;
    } else if (line[at] == '[' || line[at] == '{') {
      ++depth;
    } else if ((line[at] == ']' || line[at] == '}') && --depth == 0) {
      return at;
    }
  }
  return line.size();
}

// A value that is not closed was cut short, and takes the rest of its line.
GivenValue ValueAtStartOf(std::string_view text) {
  std::string_view line = text.substr(0, text.find('\n'));
  if (line.starts_with("b'") || line.starts_with("b\"") || line.starts_with("$'")) line.remove_prefix(1);
  const auto value = [&](GivenValue::Form form, size_t size) {
    return GivenValue{form, line.substr(0, size), line.substr(size)};
  };
  if (const std::string_view quote = OpeningQuote(line); !quote.empty()) {
    line.remove_prefix(quote.size());
    return value(GivenValue::Form::kQuoted, EndOfString(line, quote));
  }
  if (line.starts_with('[') || line.starts_with('{')) {
    line.remove_prefix(1);
    return value(GivenValue::Form::kBracketed, EndOfBrackets(line));
  }
  // A password may hold any punctuation, so only that which ends a word or starts another setting ends it.
  static const auto& end = *new Pattern(R"([,;)\]}.]*(?:[\s`]|\\*["']|\\n|$|\xEF\xBC|\xE3\x80)|[,;&][\w-]+=)");
  return value(GivenValue::Form::kBare, end.Find(line).value_or(Match{}).begin);
}

bool LooksRandom(std::string_view text) {
  static const auto& run = *new Pattern(R"([A-Za-z0-9]{12,})");
  for (std::optional<Match> match = run.Find(text); match; match = run.Find(text, match->end)) {
    const std::string_view word = text.substr(match->begin, match->end - match->begin);
    if (std::ranges::count_if(word, absl::ascii_isdigit) >= 2 && std::ranges::any_of(word, absl::ascii_isalpha)) {
      return true;
    }
  }
  return false;
}

// Whether `name`, as in name=value, name: value or --name value, holds a secret.
bool IsSecretSetting(std::string_view name, std::string_view sign, const GivenValue& value) {
  static const auto& no_value =
      *new Pattern(R"((?i)none|null|nil|true|false|empty|[[:punct:] ]*|<[\w -]*>?|(?-i)\$(?:[A-Z_][A-Z\d_]*|[({].*)|)"
                   R"((?:self|args|config|settings|os|envs?|kwargs)\.\w.*|str|Optional\[.*)");
  static const auto& certain =
      *new Pattern(R"((?i)(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd)|secrets?|credentials?|cookie|)"
                   R"((?:api|access|secret|private|account|app|auth|license|master|subscription)[_-]?keys?|)"
                   R"((?:hf|hub|api|auth|access|bearer|refresh|session|security|github|private)[_-]?token)$)");
  // An engine's "token" is more often a piece of text, and its "key" a tensor's name.
  static const auto& likely = *new Pattern(R"(\w*_(?:TOKEN|KEY|AUTH|SK)|TOKEN|-+token)");
  static const auto& count_or_piece = *new Pattern(R"(-?[\d.]{1,7}|[<\[].*)");
  static const auto& words = *new Pattern(R"([A-Za-z]+ [a-z].*)");

  if (value.form == GivenValue::Form::kBracketed && OpeningQuote(value.text).empty()) return false;
  if (no_value.MatchesAllOf(value.text) || value.text == name) return false;
  const bool may_be_prose = value.form == GivenValue::Form::kBare && sign.find('=') == std::string_view::npos;
  if (may_be_prose && !name.starts_with('-') &&
      words.MatchesAllOf({value.text.data(), value.text.size() + value.rest.size()})) {
    return false;
  }
  if (certain.OccursIn(name)) return true;
  if (likely.MatchesAllOf(name) || (name == "token" && !may_be_prose)) return !count_or_piece.MatchesAllOf(value.text);
  return value.text.find_first_of("./ ") == std::string_view::npos && LooksRandom(value.text);
}

// After a flag and a space may come the next flag, or the rest of a sentence about it.
bool IsNoArgument(const GivenValue& value) {
  static const auto& other =
      *new Pattern(R"(-.*|is|was|are|to|and|or|for|in|if|of|on|with|when|must|should|not|flag|option|argument|)"
                   R"([A-Z_]*(?:KEY|TOKEN|PASSWORD))");
  return value.form == GivenValue::Form::kBare && other.MatchesAllOf(value.text);
}

void FindNamedSecrets(std::string_view text, std::vector<Sensitive>& found) {
  static const auto& named = *new Pattern(
      R"((?i)(?P<name>[\w-]*(?:token|keys?|secrets?|pass(?:word|wd|phrase)?|pwd|credentials?|cookie|auth|_sk))\b)"
      R"((?:\\*["'])?(?:(?P<sign>\s+value: +|, *\\*["']value\\*["']: *| +=>? *|=>?|: *|\xEF\xBC\x9A))"
      R"(|(?P<space>,? *\\?\n\s*(?:- +)?|, *| +)))");
  for (std::optional<Match> match = named.Find(text); match; match = named.Find(text, match->end)) {
    const std::string_view name = (*match)["name"];
    const GivenValue value = ValueAtStartOf(text.substr(match->end));
    if (!(*match)["space"].empty() && (!name.starts_with("--") || IsNoArgument(value))) continue;
    if (!IsSecretSetting(name, (*match)["sign"], value)) continue;
    found.push_back(Sensitive::At(Kind::kSecret, text, value.text));
    match->end = found.back().end;
  }
}

void FindPrompts(std::string_view text, std::vector<Sensitive>& found) {
  static const auto& named = *new Pattern(
      R"((?i)(?:^|[^\w-])(?:(?:(?:system_|input_|original_|example_|negative_)?prompts?|messages|(?:reasoning_)?content|)"
      R"((?:input_|output_|prompt_|generated_|decoded_)?text|(?:prompt|output|new|all)_token_ids|)"
      R"((?:origin_)?(?:input|output)_ids)(?:\\*["'])? *[=:] *|(?:inputs?|query|documents|instructions)\\*["']: *|)"
      R"(--(?:system-)?prompt[= ] *))");
  for (std::optional<Match> match = named.Find(text); match; match = named.Find(text, match->end)) {
    const GivenValue value = ValueAtStartOf(text.substr(match->end));
    if (value.form == GivenValue::Form::kBare || value.text.empty()) continue;
    found.push_back(Sensitive::At(Kind::kPrompt, text, value.text));
    match->end = found.back().end;
  }
}

// What is known by its own shape or by the syntax round it.
void FindShapes(std::string_view text, std::vector<Sensitive>& found) {
  struct Shape {
    Kind kind;
    Pattern pattern;
  };
  static const auto& shapes = *new auto(std::to_array<Shape>({
      {Kind::kSecret,
       Pattern(R"((?:\b|_|\\n|%3D|%20)(?P<it>(?:hf|api_org|gsk|r8|gh[pousr]|npm)_[A-Za-z0-9]{20,}|github_pat_\w{20,}|)"
               R"((?:sk|nvapi|glpat|xai|xox[abprs])-[\w*-]{16,}|ms-[0-9a-f]{8}-[0-9a-f-]{27}|pypi-AgE[\w-]+|)"
               R"((?:AKIA|ASIA)[A-Z0-9]{16}|(?:LTAI|AKID)[A-Za-z0-9]{12,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|)"
               R"(eyJ[\w-]{8,}\.[\w.-]{8,}))")},
      {Kind::kSecret,
       Pattern(R"((?i)\bauthorization\\*["']?(?: *[:=]|,) *b?\\*["']?)"
               R"((?:(?:bearer|basic|token|api-?key) +(?P<it>[\w.~+/=-]+)|(?P<other>[\w.~+/=-]*\d[\w.~+/=-]*)))")},
      {Kind::kSecret, Pattern(R"((?i)\bbearer +(?P<it>[\w.~+/=-]*[\d_-][\w.~+/=-]*))")},
      {Kind::kSecret, Pattern(R"((?i)(?:^|[\s"'])(?:set-)?cookie: *(?P<it>[\w-]+=[^"'\n]+))")},
      {Kind::kSecret, Pattern(R"(://(?P<it>[^\s/:@"'`]*:[^\s/"'`]+|[\w-]{16,})@)")},
      {Kind::kSecret, Pattern(R"((?:\bcurl\b[^\n]* (?:-u|--user) +["']?(?P<it>[^\s:"']+:[^\s"']+)|)"
                              R"(\blogin\b[^\n]* -p +["']?(?P<other>[^\s"']+)))")},
      {Kind::kSecret, Pattern(R"((?i)(?:[?&;]|\\u0026|%26)(?:[\w-]*(?:signature|credential|token|accesskeyid)|sig|)"
                              R"(auth_key|policy|key-pair-id)(?:=|%3D)(?P<it>[^\s&"'`\\)>]+))")},
      {Kind::kSecret, Pattern(R"((?s)-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(?P<it>.+?)\s*(?:-----END|$))")},
      {Kind::kPrompt, Pattern(R"((?im)^ *prompt: +(?P<it>[^\s"'\[{].*))")},
      // llama.cpp's -p. A port or a folder has no space in it.
      {Kind::kPrompt, Pattern(R"re( -p +(?:"(?P<it>[^"\n$]* [^"\n]*)"|'(?P<other>[^'\n]* [^'\n]*)'))re")},
      // A prompt to which a chat template has been applied.
      {Kind::kPrompt, Pattern(R"((?:<\|im_start\|>user|<\|start_header_id\|>user|<start_of_turn>user|<｜User｜>))"
                              R"(\s*(?P<it>.+))")},
  }));
  for (const auto& [kind, pattern] : shapes) {
    for (std::optional<Match> match = pattern.Find(text); match; match = pattern.Find(text, match->end)) {
      found.push_back(Sensitive::At(kind, text, match->groups.front().text));
    }
  }
}

}  // namespace

std::vector<Sensitive> FindSecrets(std::string_view text) {
  std::vector<Sensitive> found;
  FindPrompts(text, found);
  FindNamedSecrets(text, found);
  FindShapes(text, found);
  return found;
}

}  // namespace inferdiag::core
