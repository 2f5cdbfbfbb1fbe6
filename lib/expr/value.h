#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace inferdiag::core {

// What a formula comes to. Copies share their text.
class Value {
 public:
  Value() = default;
  explicit Value(bool truth) : kind_(Kind::kTruth), number_(truth ? 1 : 0) {}
  explicit Value(double number)
      : kind_(std::isfinite(number) ? Kind::kNumber : Kind::kAbsent), number_(std::isfinite(number) ? number : NAN) {}
  explicit Value(std::string text);
  // It is set, but to what cannot be seen, so no default may stand in for it.
  static Value Hidden();

  bool absent() const { return kind_ == Kind::kAbsent; }
  bool hidden() const { return kind_ == Kind::kHidden; }
  bool known() const { return !absent() && !hidden(); }
  bool is_text() const { return kind_ == Kind::kText; }
  // Only if it is_text().
  const std::string& text() const { return *text_; }

  // Each is nothing unless the value is known and can be read so.
  std::optional<bool> Truth() const {
    if (!known()) return std::nullopt;
    return std::isnan(number_) ? !text_->empty() : number_ != 0;
  }
  std::optional<double> Number() const { return std::isnan(number_) ? std::nullopt : std::optional(number_); }
  std::optional<int64_t> Integer() const;
  std::optional<std::string> Text() const;

  // Of two known values. Two texts are equal only as text: 2.1 and 2.10 are different versions.
  bool Equals(const Value& other) const {
    return is_text() && other.is_text() ? *text_ == *other.text_ : number_ == other.number_;
  }

 private:
  enum class Kind { kAbsent, kHidden, kTruth, kNumber, kText };

  Kind kind_ = Kind::kAbsent;
  double number_ = NAN;  // Also of a text that can be read as one.
  std::shared_ptr<const std::string> text_;
};

}  // namespace inferdiag::core
