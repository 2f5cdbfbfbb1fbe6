#include "facts/launch_excerpts.h"

#include <algorithm>

#include "base/limits.h"

namespace inferdiag::core {

void LaunchExcerpts::Begin(const Record& record, size_t offset, Kind kind) {
  const std::string_view text = record.message.substr(offset);
  // In a post, a command may stand between backticks, or in a sentence.
  static const auto& sentence_goes_on = *new Pattern(R"(，|。|；|[.,](?: |$))");
  const bool in_backticks = std::ranges::count(record.message.substr(0, offset), '`') % 2 == 1;
  const std::optional<Match> stop = sentence_goes_on.Find(text.substr(0, text.find_first_of("'\"")));
  const size_t end = in_backticks ? text.find('`') : (stop ? stop->begin : std::string_view::npos);
  if (excerpts_.size() == limits::kCommands) excerpts_.erase(excerpts_.begin() + 1);
  excerpts_.push_back({std::string(text.substr(0, end)), record.line, record.position});
  open_ = end == std::string_view::npos ? std::optional(kind) : std::nullopt;
  indent_ = record.indent;
  last_line_ = record.line;
}

bool LaunchExcerpts::GoesOnWith(const Record& record) const {
  if (!open_ || record.has_header || record.message.starts_with("```")) return false;
  if (open_ == Kind::kBlock) return record.message.empty() || record.indent > indent_;
  static const auto& flag = *new Pattern("--?[a-z]");
  return excerpts_.back().text.ends_with('\\') || flag.MatchStartOf(record.message);
}

bool LaunchExcerpts::Continue(const Record& record) {
  if (!GoesOnWith(record)) {
    open_.reset();
    return false;
  }
  std::string& text = excerpts_.back().text;
  if (record.message.empty() || text.size() > limits::kLaunchInLogBytes) return true;
  if (open_ == Kind::kCommand && text.ends_with('\\')) text.pop_back();
  do {
    text += open_ == Kind::kCommand ? " \\\n" : "\n";
  } while (++last_line_ < record.line && text.size() <= limits::kLaunchInLogBytes);
  last_line_ = record.line;
  if (open_ == Kind::kBlock) text.append(record.indent - indent_, ' ');
  text += record.message;
  return true;
}

const LaunchExcerpt* LaunchExcerpts::Nearest(int64_t position) const {
  if (excerpts_.empty()) return nullptr;
  const auto after = std::ranges::upper_bound(excerpts_, position, {}, &LaunchExcerpt::position);
  const LaunchExcerpt& nearest = after == excerpts_.begin() ? *after : *(after - 1);
  return nearest.text.size() > limits::kLaunchInLogBytes ? nullptr : &nearest;
}

}  // namespace inferdiag::core
