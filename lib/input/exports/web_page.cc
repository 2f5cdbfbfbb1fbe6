#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "input/exports/exports.h"

namespace inferdiag::core {
namespace {

bool IsTagAmong(std::string_view tag, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, tag) > 0;
}

// Decodes an entity such as "lt" or "#x3C". Returns an empty string for a rare entity, which is then kept unchanged.
std::string CharacterOf(std::string_view entity) {
  constexpr auto kNamed = std::to_array<std::pair<std::string_view, const char*>>(
      {{"lt", "<"}, {"gt", ">"}, {"amp", "&"}, {"quot", "\""}, {"apos", "'"}, {"nbsp", " "}});
  for (const auto& [name, character] : kNamed) {
    if (name == entity) return character;
  }
  if (!entity.starts_with('#')) return "";
  const bool is_hex = entity.find_first_of("xX") == 1;
  return Utf8Of(ParseInteger((is_hex ? "0" : "") + std::string(entity.substr(1))).value_or(-1));
}

// Extracts the text that a browser would show, with one line for each block:
//
//   <p>It crashed:</p><pre>KeyError: &#39;x&#39;</pre>   ->   It crashed:
//                                                             KeyError: 'x'
class PageReader {
 public:
  // `layout` gives the line numbers. It is as long as `file`, with a line feed wherever the saved file has one.
  PageReader(std::string_view file, std::string_view layout) : file_(file), log_(layout) { log_.ends_in_export = true; }

  ExtractedLog Read() && {
    while (at_ < file_.size() && log_.ends_in_export) {
      if (file_[at_] == '<' && ReadTag()) continue;
      if (file_[at_] == '&' && ReadEntity()) continue;
      if (file_[at_] == '\n') EndLine(preformatted_ > 0);
      if (file_[at_] != '\n') Append(file_.substr(at_, 1));
      ++at_;
    }
    EndLine(false);
    // Plain text may follow the page, as when a script printed a proxy's error page and then continued.
    if (Trim(file_.substr(at_)).empty()) log_.ends_in_export = true;
    if (!log_.ends_in_export) log_.AddPlain(at_, file_.size());
    return std::move(log_);
  }

 private:
  void Append(std::string_view text) {
    if (line_.empty()) line_offset_ = at_;
    line_ += text;
  }

  void EndLine(bool keeps_blank) {
    if (keeps_blank || !Trim(line_).empty()) log_.AddLines(line_, line_.empty() ? at_ : line_offset_);
    line_.clear();
  }

  void SkipPast(std::string_view end) {
    const auto alike = [](char one, char other) { return absl::ascii_tolower(one) == other; };
    const auto* found = std::search(file_.begin() + at_, file_.end(), end.begin(), end.end(), alike);
    at_ = std::min(file_.size(), static_cast<size_t>(found - file_.begin()) + end.size());
  }

  bool ReadEntity() {
    constexpr size_t kLongestEntity = 10;
    const size_t size = file_.substr(at_, kLongestEntity).find(';');
    const std::string character = size == std::string_view::npos ? "" : CharacterOf(file_.substr(at_ + 1, size - 1));
    if (character.empty()) return false;
    Append(character);
    at_ += size + 1;
    return true;
  }

  bool ReadTag() {
    const std::string_view rest = file_.substr(at_ + 1);
    const bool closes = rest.starts_with('/');
    const std::string_view named = rest.substr(closes ? 1 : 0);
    const std::string name = Lower({named.begin(), std::ranges::find_if_not(named, absl::ascii_isalnum)});
    if (rest.starts_with("!--")) {
      SkipPast("-->");
      return true;
    }
    if (!rest.starts_with('!') && (name.empty() || !absl::ascii_isalpha(name.front()))) return false;
    SkipAttributes();
    if (!closes && IsTagAmong(name, {"script", "style"})) {
      SkipPast("</" + name);
      SkipPast(">");
    }
    if (IsTagAmong(name,
                   {"br", "p", "div", "pre", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "title", "textarea"})) {
      EndLine(false);
    }
    if (name == "pre" || name == "textarea") preformatted_ += closes ? -1 : 1;
    if (closes && name == "html") log_.ends_in_export = false;
    return true;
  }

  // A quoted value may hold a '>'.
  void SkipAttributes() {
    for (; at_ < file_.size() && file_[at_] != '>'; ++at_) {
      if ((file_[at_] == '"' || file_[at_] == '\'') && file_[at_ - 1] == '=') {
        at_ = std::min(file_.find(file_[at_], at_ + 1), file_.size() - 1);
      }
    }
    at_ = std::min(at_ + 1, file_.size());
  }

  std::string_view file_;
  ExtractedLog log_;
  size_t at_ = 0;
  std::string line_;
  size_t line_offset_ = 0;
  int preformatted_ = 0;
};

bool BeginsMhtml(std::string_view text) { return text.starts_with("From: <Saved by"); }

// MHTML stores the page as quoted-printable text: "=3D" means "=", and "=" at the end of a line joins two lines.
ExtractedLog LogInMhtml(std::string_view file) {
  std::string page;
  std::string layout;
  size_t line_feeds = 0;  // Line feeds that are not yet in `layout`.
  for (size_t at = 0; at < file.size(); ++at) {
    const std::string_view rest = file.substr(at, 3);
    if (rest.starts_with("=\n") || rest == "=\r\n") {
      at += rest.find('\n');
      ++line_feeds;
      continue;
    }
    const bool is_escape =
        rest.size() == 3 && rest[0] == '=' && absl::ascii_isxdigit(rest[1]) && absl::ascii_isxdigit(rest[2]);
    page += is_escape ? static_cast<char>(ParseInteger("0x" + std::string(rest.substr(1))).value_or('?')) : rest[0];
    at += is_escape ? 2 : 0;
    line_feeds += rest[0] == '\n' ? 1 : 0;
    layout += line_feeds > 0 ? '\n' : ' ';
    line_feeds -= line_feeds > 0 ? 1 : 0;
  }
  // The parts after the page are its styles and images.
  const size_t end = Lower(page).find("</html>");
  ExtractedLog log = PageReader(std::string_view(page).substr(0, end), layout).Read();
  log.ends_in_export = true;
  return log;
}

}  // namespace

bool BeginsWebPage(std::string_view line) {
  constexpr std::array kStarts = {"<!doctype html", "<html", "<head>", "<body", "<!-- saved from url"};
  if (BeginsMhtml(line)) return true;
  return line.find('>') != std::string_view::npos &&
         std::ranges::any_of(kStarts, [&](const char* start) { return Lower(line.substr(0, 20)).starts_with(start); });
}

ExtractedLog LogInWebPage(std::string_view file) {
  return BeginsMhtml(file) ? LogInMhtml(file) : PageReader(file, file).Read();
}

}  // namespace inferdiag::core
