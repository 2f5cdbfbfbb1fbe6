#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace inferdiag::core {

// The value of a fact or a formula: a boolean, a number or text. It may also be absent or hidden; see formula.h.
// Copies are cheap, because they share the text.
class Value {
 public:
  Value() = default;
  explicit Value(bool truth) : kind_(Kind::kTruth), number_(truth ? 1 : 0) {}
  explicit Value(double number)
      : kind_(std::isfinite(number) ? Kind::kNumber : Kind::kAbsent), number_(std::isfinite(number) ? number : NAN) {}
  explicit Value(std::string text);
  // For something that may be set to a value that we cannot see, such as `--tp $TP`.
  static Value Hidden();

  bool absent() const { return kind_ == Kind::kAbsent; }
  bool hidden() const { return kind_ == Kind::kHidden; }
  bool known() const { return !absent() && !hidden(); }
  bool is_text() const { return kind_ == Kind::kText; }
  // Requires is_text().
  const std::string& text() const { return *text_; }

  // These convert the value. They return nothing if it is absent or hidden, or cannot be converted.
  std::optional<bool> Truth() const {
    if (!known()) return std::nullopt;
    return std::isnan(number_) ? !text_->empty() : number_ != 0;
  }
  std::optional<double> Number() const { return std::isnan(number_) ? std::nullopt : std::optional(number_); }
  std::optional<int64_t> Integer() const;
  std::optional<std::string> Text() const;

  // Both values must be known. Two texts are compared as text, because 2.1 and 2.10 are different versions.
  bool Equals(const Value& other) const {
    return is_text() && other.is_text() ? *text_ == *other.text_ : number_ == other.number_;
  }

 private:
  enum class Kind { kAbsent, kHidden, kTruth, kNumber, kText };

  Kind kind_ = Kind::kAbsent;
  double number_ = NAN;  // Also set for text that spells a number.
  std::shared_ptr<const std::string> text_;
};

}  // namespace inferdiag::core
