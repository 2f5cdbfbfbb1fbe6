#include "log/plain_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "base/pattern.h"
#include "log/decoder.h"
#include "log/form.h"

namespace inferdiag::core {
namespace {

const Pattern& Unwanted() {
  static const auto& pattern =
      *new Pattern(R"(\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[(][A-Z])"
                   // Colours whose escape byte was spelt out, replaced or lost.
                   R"(|(?:\^\[|\\x1b|\\u001b|\\033|#033|ESC|\xEF\xBF\xBD|\xE2\x90\x9B)\[[0-9;]*[mKA])"
                   R"(|\[(?:[0-2];)?(?:[0-2]|[39]\d);?0?m)"
                   // A carriage return as an editor shows it, the byte-order mark, and zero-width characters.
                   R"(|\^M$|\xEF\xBB\xBF|\xE2\x80[\x8B\x8E\x8F])"
                   R"(|(?P<space>\xC2\xA0|\xE2\x80[\x80-\x8A\xAF]|\xE3\x80\x80|&nbsp;))"
                   R"(|(?P<apostrophe>\xE2\x80[\x98\x99])|(?P<quote>\xE2\x80[\x9C\x9D]))");
  return pattern;
}

// Spares most logs the pattern's compiling. It takes one digit as any other.
bool MayHoldUnwanted(std::string_view text) {
  for (const std::string_view start :
       {"\x1B", "&nbsp;", "\xC2\xA0", "\xE2\x80", "\xE2\x90", "\xE3\x80\x80", "\xEF\xBB"}) {
    if (text.find(start) != std::string_view::npos) return true;
  }
  if (text.ends_with("^M")) return true;
  for (size_t bracket = text.find('['); bracket != std::string_view::npos; bracket = text.find('[', bracket + 1)) {
    size_t end = bracket + 1;
    while (end < text.size() && (absl::ascii_isdigit(text[end]) || text[end] == ';')) ++end;
    if (end < text.size() && (text[end] == 'm' || text[end] == 'K' || text[end] == 'A')) return true;
  }
  return false;
}

std::string_view PlainFormOf(const Match& match) {
  if (!match["space"].empty()) return " ";
  if (!match["apostrophe"].empty()) return "'";
  return match["quote"].empty() ? "" : "\"";
}

// Whole logs are coloured, so these are not left to the pattern.
void EraseColors(std::string& line) {
  char* kept = line.data();
  std::string_view rest = line;
  const auto keep = [&](size_t size) {
    std::memmove(kept, rest.data(), size);
    kept += size;
  };
  for (size_t escape = rest.find("\x1B["); escape != std::string_view::npos; escape = rest.find("\x1B[")) {
    size_t end = escape + 2;
    while (end < rest.size() && (absl::ascii_isdigit(rest[end]) || rest[end] == ';' || rest[end] == '?')) ++end;
    const bool whole = end < rest.size() && absl::ascii_isalpha(rest[end]);
    keep(whole ? escape : end);
    rest.remove_prefix(whole ? end + 1 : end);
  }
  keep(rest.size());
  line.resize(kept - line.data());
}

std::string WithoutUnwanted(std::string_view text) {
  std::string buffer;
  while (const std::optional<Match> match = Unwanted().Find(text)) {
    buffer.append(text.substr(0, match->begin)).append(PlainFormOf(*match));
    text.remove_prefix(match->end);
  }
  return buffer.append(text);
}

}  // namespace

std::string PlainText(std::string_view text) {
  return MayHoldUnwanted(text) ? WithoutUnwanted(text) : std::string(text);
}

Formed PlainText(std::string_view text, Forms& forms, std::string& buffer) {
  Formed line = forms.Of(text);
  if (line.form->has_controls) {
    buffer = text;
    // A truncated file has holes of them, and UTF-16 with no mark has one beside each ASCII character.
    if (text.find('\0') != std::string_view::npos) std::erase(buffer, '\0');
    EraseColors(buffer);
    line = forms.Of(buffer);
  }
  const auto is_plain = [&](Reliance& reliance) {
    if (!MayHoldUnwanted(line.text)) return true;
    reliance.OnSearch(Unwanted());
    return !Unwanted().OccursIn(line.text);
  };
  if (line.form->is_plain.For(line.text, is_plain)) return line;
  buffer = WithoutUnwanted(line.text);
  return forms.Of(buffer);
}

std::string PlainDocument(const std::string& name, std::string_view bytes, size_t most) {
  const auto fail = [&](const std::string& cause) { return Error(Error::Kind::kBadInput, name + ": " + cause); };
  std::string decoded;
  const auto keep = [&](std::string_view text) {
    if (decoded.append(text).size() > most) throw fail(absl::StrFormat("larger than the limit of %d bytes", most));
  };
  Decoder decoder;
  decoder.Feed(bytes, keep);
  decoder.Finish(keep);
  if (decoder.damaged()) throw fail("the gzip data is damaged");
  if (decoded.find('\0') != std::string::npos) throw fail("holds NUL bytes; save it as UTF-8 text");
  std::string plain = PlainText(decoded);
  // A paste may keep its Markdown fence. The lines stay, for their numbers.
  static const auto& fence = *new Pattern(R"((?m)^```\w*)");
  for (auto match = fence.Find(plain); match; match = fence.Find(plain, match->end)) {
    plain.replace(match->begin, match->end - match->begin, match->end - match->begin, ' ');
  }
  if (Trim(plain).empty()) throw fail("the input is empty");
  return absl::StrReplaceAll(plain, {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

std::string ReadPlainDocument(const std::string& path, size_t most) {
  return PlainDocument(path, ReadWhole(path, most), most);
}

}  // namespace inferdiag::core
