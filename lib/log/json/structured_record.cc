#include "log/json/structured_record.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/time/civil_time.h>

#include <algorithm>
#include <array>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

bool IsOneOf(std::string_view value, std::initializer_list<std::string_view> words) {
  constexpr size_t kLongestWord = 12;
  return value.size() <= kLongestWord && std::ranges::count(words, Lower(value)) > 0;
}

// The numbers are pino's and bunyan's.
Level LevelIn(std::string_view value) {
  if (IsOneOf(value, {"info", "information", "notice", "success", "i", "30"})) return Level::kInfo;
  if (IsOneOf(value, {"debug", "trace", "d", "t", "10", "20"})) return Level::kDebug;
  if (IsOneOf(value, {"warning", "warn", "w", "40"})) return Level::kWarning;
  if (IsOneOf(value, {"error", "err", "exception", "severe", "e", "50"})) return Level::kError;
  const bool is_fatal = IsOneOf(value, {"fatal", "critical", "crit", "panic", "alert", "emergency", "c", "f", "60"});
  return is_fatal ? Level::kFatal : Level::kUnknown;
}

bool SaysNothing(std::string_view value) {
  return IsOneOf(Trim(value), {"", "none", "null", "nil", "<nil>", "false", "ok", "success", "-"}) ||
         ParseNumber(value);
}

// Converts seconds, milliseconds, microseconds or nanoseconds since 1970 to an ISO time. Returns text that has a time
// of day unchanged, and an empty string for anything else.
std::string TimeIn(std::string_view value) {
  constexpr size_t kLongestTime = 47;
  constexpr size_t kDigitsOfSeconds = 10;
  const size_t colon = value.find(':');
  if (value.size() > kLongestTime || value.size() < sizeof "00:00" - 1) return "";
  if (colon != std::string_view::npos) {
    const bool is_clock = colon > 0 && colon + 1 < value.size() && absl::ascii_isdigit(value[colon - 1]) &&
                          absl::ascii_isdigit(value[colon + 1]);
    return is_clock ? std::string(value) : "";
  }
  std::string digits(value);
  const size_t whole = std::min(digits.find('.'), digits.size());
  std::erase(digits, '.');
  if (whole < kDigitsOfSeconds || whole % 3 != 1 || !std::ranges::all_of(digits, absl::ascii_isdigit)) return "";
  const absl::CivilSecond at = absl::CivilSecond(1970) + *ParseInteger(digits.substr(0, kDigitsOfSeconds));
  std::string fraction = digits.substr(kDigitsOfSeconds);
  fraction.resize(9, '0');
  return absl::StrFormat("%d-%02d-%02dT%02d:%02d:%02d.%sZ", at.year(), at.month(), at.day(), at.hour(), at.minute(),
                         at.second(), fraction);
}

}  // namespace

std::string_view StructuredRecord::Field(MemberRole role) const {
  const auto found = std::ranges::find(fields, role, [](const auto& field) { return field.first; });
  return found == fields.end() ? std::string_view() : found->second;
}

void RecordBuilder::Add(MemberRole role, Passage value) {
  using enum MemberRole;
  if (role == kLevel) {
    record_.level = std::max(record_.level, LevelIn(value.text));
  } else if (role >= kTime) {
    std::string text = role == kTime ? TimeIn(value.text) : std::string(Head(value.text, limits::kValueBytes));
    if (!text.empty() && record_.Field(role).empty()) record_.fields.emplace_back(role, std::move(text));
  } else if (role == kResult) {
    says_failed_ = says_failed_ || IsOneOf(value.text, {"error", "failed", "failure"});
  } else if (role == kMark || role == kNoLog) {
    (role == kMark ? is_marked_ : is_no_log_) = true;
  } else if (role != kIgnored && !(role == kError && SaysNothing(value.text))) {
    values_.emplace_back(role, std::move(value));
  }
}

void RecordBuilder::Inherit(const RecordBuilder& outer) {
  for (const MemberRole role : {MemberRole::kHost, MemberRole::kContainer}) {
    Add(role, {std::string(outer.record_.Field(role))});
  }
  is_no_log_ = is_no_log_ || outer.is_no_log_;
}

std::optional<std::pair<std::string, RecordBuilder::Passage>> RecordBuilder::TakePair() {
  if (values_.size() != 2 || !Has(MemberRole::kKey) || !Has(MemberRole::kValue)) return std::nullopt;
  if (values_[0].first != MemberRole::kKey) std::swap(values_[0], values_[1]);
  return std::pair(Lower(values_[0].second.text), std::move(values_[1].second));
}

bool RecordBuilder::Has(MemberRole role) const {
  return std::ranges::any_of(values_, [role](const auto& value) { return value.first == role; });
}

void RecordBuilder::Take(MemberRole role) {
  if (!Has(role)) return;
  std::vector<Passage>& passages = record_.passages;
  // Collectors often keep the original line beside the message that they parsed from it.
  const std::string first = passages.empty() ? "" : passages.front().text;
  for (auto& [its_role, value] : values_) {
    const bool is_repeat = !first.empty() && (role == MemberRole::kMessage || value.text == first) &&
                           first.find(value.text) != std::string::npos;
    if (its_role == role && !is_repeat) passages.push_back(std::move(value));
  }
}

void RecordBuilder::TakeErrors() {
  const auto type = std::ranges::find(values_, MemberRole::kErrorType, [](const auto& value) { return value.first; });
  const bool names_class = type != values_.end() && std::ranges::any_of(type->second.text, absl::ascii_isupper);
  const size_t before = record_.passages.size();
  Take(MemberRole::kTraceback);
  const bool has_traceback = record_.passages.size() > before;
  for (auto& [role, value] : values_) {
    // A traceback ends with its error.
    const bool is_repeat = has_traceback && record_.passages.back().text.find(value.text) != std::string::npos;
    if (role != MemberRole::kError || is_repeat) continue;
    if (names_class && !value.text.starts_with(type->second.text)) value.text.insert(0, type->second.text + ": ");
    record_.passages.push_back(std::move(value));
  }
}

void RecordBuilder::TakeUnknown() {
  std::erase_if(values_,
                [](const auto& it) { return it.first != MemberRole::kUnknown && it.first != MemberRole::kValue; });
  const bool has_message = !record_.passages.empty();
  if (has_message && record_.level < Level::kError) return;
  // A value of several lines is kept whatever its name. Beside an error it is the traceback, and alone it may be a log.
  for (auto& [role, value] : values_) {
    if (value.text.find('\n') != std::string::npos) record_.passages.push_back(std::move(value));
  }
  if (record_.passages.empty() && !values_.empty() && has_time()) {
    const auto size = [](const auto& value) { return value.second.text.size(); };
    record_.passages.push_back(std::move(std::ranges::max_element(values_, {}, size)->second));
  }
  record_.is_guessed = !has_message;
}

std::optional<StructuredRecord> RecordBuilder::Finish() && {
  using enum MemberRole;
  if (is_no_log_) return std::nullopt;
  const bool is_logged = !record_.fields.empty() || is_marked_ || record_.level != Level::kUnknown;
  const bool is_output = Has(kLine);
  const bool has_error = Has(kError) || (says_failed_ && !is_logged);
  Take(kLine);
  Take(kMessage);
  // Outside a log, a member such as "text" or "content" is a prompt.
  if (record_.passages.empty() && is_logged) Take(kText);
  TakeErrors();
  // A service guesses the level of raw output from the stream that it came on.
  if (is_output) record_.level = Level::kUnknown;
  if (has_error && !is_output && record_.level != Level::kWarning && record_.level != Level::kDebug) {
    record_.level = std::max(record_.level, Level::kError);
  }
  TakeUnknown();
  record_.is_reply = !is_logged && !is_output && !record_.is_guessed;
  return record_.passages.empty() ? std::nullopt : std::optional(std::move(record_));
}

}  // namespace inferdiag::core
