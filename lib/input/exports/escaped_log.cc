#include <algorithm>

#include "base/limits.h"
#include "input/exports/exports.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

// Decodes one Python or JSON escape and removes it from `text`, which starts just after the backslash.
std::string TakeEscape(std::string_view& text, bool is_bytes) {
  constexpr std::string_view kLetters = "nrtb\\'\"/";
  constexpr std::string_view kMeanings = "\n\r\t\b\\'\"/";
  if (const size_t letter = text.empty() ? std::string_view::npos : kLetters.find(text.front());
      letter != std::string_view::npos) {
    text.remove_prefix(1);
    return {kMeanings[letter]};
  }
  const size_t digits = text.starts_with('x') ? 2 : text.starts_with('u') ? 4 : text.starts_with('U') ? 8 : 0;
  const std::optional<int64_t> code =
      digits > 0 && text.size() > digits ? ParseInteger("0x" + std::string(text.substr(1, digits))) : std::nullopt;
  if (!code) return "\\";
  text.remove_prefix(digits + 1);
  return is_bytes && digits == 2 ? std::string(1, static_cast<char>(*code)) : Utf8Of(*code);
}

// Finds the string's opening quote. The string may be a named value, as in CompletedProcess(..., stderr=b'...').
std::optional<Match> OpeningOf(std::string_view line) {
  static const auto& opening =
      *new Pattern(R"((?:^[(\[]?|\b(?:std(?:out|err)|output|logs?)['"]?[=:] ?)(?P<bytes>b)?(?P<quote>['"]))");
  return opening.Find(line.substr(0, line.find("\\n")));
}

std::string Unescaped(std::string_view line) {
  const std::optional<Match> match = OpeningOf(line);
  const bool is_bytes = match && !(*match)["bytes"].empty();
  if (match) {
    line.remove_prefix(match->end);
    const std::string_view closed = line.substr(0, line.find_last_not_of(")]},") + 1);
    if (closed.ends_with((*match)["quote"])) line = closed.substr(0, closed.size() - 1);
  }
  std::string text;
  for (size_t slash = line.find('\\'); slash != std::string_view::npos; slash = line.find('\\')) {
    text += line.substr(0, slash);
    line.remove_prefix(slash + 1);
    text += TakeEscape(line, is_bytes);
  }
  return text.append(line);
}

}  // namespace

bool IsEscapedLog(std::string_view line, const LinePreviewer& preview) {
  constexpr size_t kSampleBytes = 256 * limits::kKiB;
  line = line.substr(0, kSampleBytes);
  const size_t first_break = line.find("\\n");
  if (first_break == std::string_view::npos) return false;
  // A value in a dict may be a prompt, so accept it only under a name such as "stderr" or "output".
  if (line.starts_with('{')) return line.starts_with("{'") && OpeningOf(line);
  const bool is_literal =
      line.starts_with("b'") || line.starts_with("b\"") ||
      (line.find_first_of("'\"") == 0 && (line.back() == line.front() || line.size() == kSampleBytes));
  if (is_literal) return true;
  // A logged prompt is escaped in the same way, and it may quote a log.
  const std::string_view head = line.substr(0, first_break);
  if (preview(head).is_tagged && preview.HasQuoteIn(head)) return false;
  const std::string text = Unescaped(line);
  return std::ranges::count_if(Split(text, '\n'), [&](std::string_view it) { return preview(it).IsLogLine(); }) > 1;
}

ExtractedLog LogInEscapedStrings(std::string_view file, const LinePreviewer& preview) {
  ExtractedLog log(file);
  bool in_log = false;
  for (const std::string_view line : Split(file, '\n')) {
    const auto begin = static_cast<size_t>(line.data() - file.data());
    const bool is_escaped = !in_log && IsEscapedLog(Trim(line), preview);
    if (is_escaped) log.AddLines(Unescaped(Trim(line)), begin);
    if (!is_escaped) log.AddPlain(begin, std::min(begin + line.size() + 1, file.size()));
    if (!Trim(line).empty()) log.ends_in_export = is_escaped;
    in_log = in_log || (!is_escaped && preview(line).is_tagged);
  }
  return log;
}

}  // namespace inferdiag::core
