#include "expr/value.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "base/text.h"

namespace inferdiag::core {
namespace {

double NumberIn(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  return text.empty() || absl::ascii_isalpha(text.front()) ? NAN : ParseNumber(text).value_or(NAN);
}

}  // namespace

Value::Value(std::string text)
    : kind_(Kind::kText), number_(NumberIn(text)), text_(std::make_shared<const std::string>(std::move(text))) {}

Value Value::Hidden() {
  Value value;
  value.kind_ = Kind::kHidden;
  return value;
}

std::optional<int64_t> Value::Integer() const {
  constexpr double kLargest = 9e18;
  return std::abs(number_) < kLargest ? std::optional<int64_t>(std::llround(number_)) : std::nullopt;
}

std::optional<std::string> Value::Text() const {
  constexpr double kWholeFrom = 1e5;
  if (!known()) return std::nullopt;
  if (kind_ == Kind::kText) return *text_;
  if (kind_ == Kind::kTruth) return number_ != 0 ? "true" : "false";
  if (const std::optional<int64_t> whole = Integer(); whole > 0 && static_cast<double>(*whole) == number_)
    return std::to_string(*whole);
  return std::abs(number_) < kWholeFrom ? absl::StrFormat("%.6g", number_) : absl::StrFormat("%.0f", number_);
}

}  // namespace inferdiag::core
