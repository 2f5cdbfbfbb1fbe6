#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/pattern.h"

namespace inferdiag::core {

// A place in any text of one form.
struct Span {
  uint32_t begin = 0;
  uint32_t size = 0;

  static Span Of(std::string_view part, std::string_view text) {
    if (part.empty()) return {};
    return {static_cast<uint32_t>(part.data() - text.data()), static_cast<uint32_t>(part.size())};
  }
  std::string_view In(std::string_view text) const { return {text.data() + begin, size}; }
};

// A match, kept for other texts of the form.
class Spans {
 public:
  Spans(const Match& match, std::string_view text);

  size_t begin() const { return begin_; }
  size_t end() const { return end_; }
  Match In(std::string_view text) const;
  std::string_view Whole(std::string_view text) const { return text.substr(begin_, end_ - begin_); }
  std::string_view Group(std::string_view name, std::string_view text) const;

 private:
  uint32_t begin_;
  uint32_t end_;
  absl::InlinedVector<std::pair<std::string_view, Span>, 2> groups_;
};

// The part of a text whose digits an answer rests on. It is told of each pattern that was tried.
class Reliance {
 public:
  // To be `exact` takes compiling another pattern, which is not worth it for a form that has come only once.
  Reliance(std::string_view text, bool exact) : text_(text), exact_(exact) {}

  void OnSearch(const Pattern& pattern);
  void OnStart(const Pattern& pattern);
  // Only as far as it has digits.
  void Add(Span span);
  Span span() const { return span_; }

 private:
  std::string_view text_;
  bool exact_;
  Span span_;
};

// What patterns said of the texts of one form. Most patterns take one digit as any other, and are asked only once. The
// rest are asked again when the digits that they look at are new.
template <typename Answer>
class Recall {
 public:
  // `ask(reliance)` gives the answer for `text`. The reference lasts until the next call.
  template <typename Ask>
  [[gnu::always_inline]] Answer& For(std::string_view text, const Ask& ask) {
    if (Settled() != nullptr) return first_;
    Answer* known = asked_ > 0 ? Known(text) : nullptr;
    return known != nullptr ? *known : Learn(text, ask);
  }

  // The answer for every text of the form, if there is one.
  Answer* Settled() { return asked_ > 0 && relied_.size == 0 ? &first_ : nullptr; }
  Span relied() const { return relied_; }

 private:
  static constexpr size_t kMostVariants = 16;

  [[gnu::noinline]] Answer* Known(std::string_view text) {
    const size_t digits = DigitsOf(text);
    if (digits == first_digits_) return &first_;
    if (!others_) return nullptr;
    for (auto& [other_digits, answer] : *others_) {
      if (other_digits == digits) return &answer;
    }
    return nullptr;
  }

  template <typename Ask>
  [[gnu::noinline]] Answer& Learn(std::string_view text, const Ask& ask) {
    Reliance reliance(text, asked_ > 0);
    if (asked_ > 1) reliance.Add(relied_);
    Answer answer = ask(reliance);
    const Span relied = std::exchange(relied_, reliance.span());
    const bool afresh = asked_ < 2 || relied.size != relied_.size;
    asked_ = std::min(asked_ + 1, 2);
    if (afresh || (others_ && others_->size() == kMostVariants)) {
      others_.reset();
      first_digits_ = DigitsOf(text);
      return first_ = std::move(answer);
    }
    if (!others_) others_ = std::make_unique<std::vector<std::pair<size_t, Answer>>>();
    return others_->emplace_back(DigitsOf(text), std::move(answer)).second;
  }

  size_t DigitsOf(std::string_view text) const { return StableHash(relied_.In(text)); }

  Answer first_{};
  Span relied_;
  int asked_ = 0;
  size_t first_digits_ = 0;
  std::unique_ptr<std::vector<std::pair<size_t, Answer>>> others_;
};

}  // namespace inferdiag::core
