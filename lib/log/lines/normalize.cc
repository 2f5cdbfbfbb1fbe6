#include "log/lines/normalize.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/formatted.h"
#include "base/text_store.h"
#include "log/lines/decoder.h"
#include "log/parse/forms.h"
#include "match/pattern.h"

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
bool MayHoldUnwanted(std::string_view text, bool has_odd_byte = true) {
  static constexpr std::array kStarts = {"\x1B",     "&nbsp;",       "\xC2\xA0", "\xE2\x80",
                                         "\xE2\x90", "\xE3\x80\x80", "\xEF\xBB"};
  const auto is_there = [&](std::string_view start) { return text.find(start) != std::string_view::npos; };
  if (has_odd_byte && std::ranges::any_of(kStarts, is_there)) return true;
  if (text.ends_with("^M")) return true;
  for (size_t bracket = text.find('['); bracket != std::string_view::npos; bracket = text.find('[', bracket + 1)) {
    size_t end = bracket + 1;
    while (end < text.size() && (absl::ascii_isdigit(text[end]) || text[end] == ';')) ++end;
    // Without parameters it takes an escape, however that is spelt, and not the space before "[main.py:1]".
    if (end == bracket + 1 && (bracket == 0 || text[bracket - 1] == ' ')) continue;
    if (end < text.size() && (text[end] == 'm' || text[end] == 'K' || text[end] == 'A')) return true;
  }
  return false;
}

std::string_view PlainFormOf(const Match& match) {
  if (!match["space"].empty()) return " ";
  if (!match["apostrophe"].empty()) return "'";
  return match["quote"].empty() ? "" : "\"";
}

// Whole logs are coloured, so that is not left to the pattern. A truncated file has holes of NULs, and UTF-16 with no
// mark has one beside each ASCII character.
std::unique_ptr<LineForm::Bleached> BleachingOf(std::string_view text) {
  const bool has_nul = text.find('\0') != std::string_view::npos;
  if (!has_nul && text.find("\x1B[") == std::string_view::npos) return nullptr;
  const auto next = [&](size_t from) { return has_nul ? from : text.find('\x1B', from); };
  const auto is_parameter = [](char byte) { return absl::ascii_isdigit(byte) || byte == ';' || byte == '?'; };
  auto bleached = std::make_unique<LineForm::Bleached>();
  size_t begin = 0;
  const auto keep_until = [&](size_t end) {
    if (end > begin) bleached->kept.push_back(Span::Of(text.substr(begin, end - begin), text));
    bleached->size += end - begin;
  };
  for (size_t at = next(0); at < text.size(); at = next(at + 1)) {
    size_t last = at;
    if (text[at] == '\x1B' && text.substr(at + 1).starts_with('[')) {
      for (last += 2; last < text.size() && is_parameter(text[last]);) ++last;
      if (last == text.size() || !absl::ascii_isalpha(text[last])) continue;
    } else if (text[at] != '\0') {
      continue;
    }
    keep_until(at);
    at = last;
    begin = last + 1;
  }
  keep_until(text.size());
  return bleached;
}

FormedLine Bleach(FormedLine line, Forms& forms, TextStore& store) {
  LineForm::Bleached& bleached = *line.form->bleached;
  char* out = store.Room(bleached.size);
  const std::string_view text(out, bleached.size);
  for (const Span span : bleached.kept) out = std::copy_n(line.text.data() + span.begin, span.size, out);
  if (bleached.form == nullptr) bleached.form = forms.OfLine(text).form;
  return {text, bleached.form};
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

std::string NormalizeText(std::string_view text) {
  return MayHoldUnwanted(text) ? WithoutUnwanted(text) : std::string(text);
}

FormedLine NormalizeText(FormedLine line, Forms& forms, TextStore& store) {
  if (line.form->has_odd_byte && !line.form->bleached && !line.form->is_plain) {
    line.form->bleached = BleachingOf(line.text);
    if (line.form->bleached) forms.Charge(sizeof(LineForm::Bleached) + line.form->bleached->kept.size() * sizeof(Span));
  }
  if (line.form->bleached) line = Bleach(line, forms, store);
  LineForm& form = *line.form;
  if (!form.is_plain) {
    form.is_always_plain = form.is_always_plain || !MayHoldUnwanted(line.text, form.has_odd_byte);
    if (form.is_always_plain) return line;
    form.is_plain = std::make_unique<Recall<bool>>();
  }
  const auto is_plain = [&](Reliance& reliance) {
    reliance.OnSearch(Unwanted());
    return !Unwanted().OccursIn(line.text);
  };
  if (form.is_plain->For(line.text, is_plain)) return line;
  return forms.OfLine(store.Copy(WithoutUnwanted(line.text)));
}

std::string NormalizeDocument(const std::string& name, std::string_view bytes, size_t most) {
  const auto fail = [&](const std::string& cause) { return Error(Error::Kind::kBadInput, name + ": " + cause); };
  std::string decoded;
  const auto keep = [&](std::string_view text) {
    if (decoded.append(text).size() > most) throw fail(Formatted("larger than the limit of %d bytes", most));
  };
  Decoder decoder;
  decoder.Feed(bytes, keep);
  decoder.Finish(keep);
  if (decoder.damaged()) throw fail("the gzip data is damaged");
  if (decoded.find('\0') != std::string::npos) throw fail("holds NUL bytes; save it as UTF-8 text");
  std::string plain = NormalizeText(decoded);
  // A paste may keep its Markdown fence. The lines stay, for their numbers.
  static const auto& fence = *new Pattern(R"((?m)^```\w*)");
  for (auto match = fence.Find(plain); match; match = fence.Find(plain, match->end)) {
    plain.replace(match->begin, match->end - match->begin, match->end - match->begin, ' ');
  }
  if (Trim(plain).empty()) throw fail("the input is empty");
  return absl::StrReplaceAll(plain, {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

std::string ReadNormalizedDocument(const std::string& path, size_t most) {
  return NormalizeDocument(path, ReadWhole(path, most), most);
}

}  // namespace inferdiag::core
