#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "match/pattern.h"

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
  bool operator==(const Span&) const = default;
};

// A match, kept for other texts of the form.
class Spans {
 public:
  Spans(const Match& match, std::string_view text);

  size_t begin() const { return begin_; }
  size_t end() const { return end_; }
  Match In(std::string_view text) const;
  std::string_view Whole(std::string_view text) const { return text.substr(begin_, end_ - begin_); }
  [[gnu::always_inline]] std::string_view Group(std::string_view name, std::string_view text) const {
    for (const auto& [held, span] : groups_) {
      if (held == name) return span.In(text);
    }
    return {};
  }

 private:
  uint32_t begin_;
  uint32_t end_;
  absl::InlinedVector<std::pair<std::string_view, Span>, 2> groups_;
};

// The part of a text whose digits an answer rests on. It is told of each pattern that was tried.
class Reliance {
 public:
  explicit Reliance(std::string_view text) : text_(text) {}

  void OnSearch(const Pattern& pattern);
  void OnStart(const Pattern& pattern);
  // Only as far as it has digits.
  void Add(Span span);
  Span span() const { return span_; }

 private:
  // The digits in `part` that the pattern may tell from others.
  void AddContexts(const Pattern& pattern, std::string_view part);
  bool MayTellDigits(const Pattern& pattern) const;

  std::string_view text_;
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
    if (is_settled_) [[likely]] {
      return settled_;
    }
    Answer* known = variants_ ? Known(text) : nullptr;
    return known != nullptr ? *known : Learn(text, ask);
  }

  // Null unless there is one answer for every text of the form.
  Answer* Settled() { return is_settled_ ? &settled_ : nullptr; }
  bool is_settled() const { return is_settled_; }
  // Once it has been asked, the same for texts that it knows to have one answer.
  uint64_t KeyFor(std::string_view text) const {
    if (!variants_) return 0;
    return hashing::Fold(DigitsOf(variants_->relied, text), kHashSeed) + std::bit_cast<uint64_t>(variants_->relied);
  }
  Span relied() const { return variants_ ? variants_->relied : Span(); }

 private:
  static constexpr size_t kMostVariants = 16;

  struct Variants {
    Span relied;
    absl::InlinedVector<std::pair<uint64_t, Answer>, 2> by_digits;
  };

  // Mostly they are a status or a code, which is its own key.
  static uint64_t DigitsOf(Span relied, std::string_view text) {
    if (relied.size > sizeof(uint64_t) || text.size() < sizeof(uint64_t)) return StableHash(relied.In(text));
    const size_t begin = std::min<size_t>(relied.begin, text.size() - sizeof(uint64_t));
    return hashing::Load<uint64_t>(&text[begin]) >> 8 * (relied.begin - begin) << 8 * (sizeof(uint64_t) - relied.size);
  }

  Answer* Known(std::string_view text) {
    const uint64_t digits = DigitsOf(variants_->relied, text);
    for (auto& [other_digits, answer] : variants_->by_digits) {
      if (other_digits == digits) return &answer;
    }
    return nullptr;
  }

  template <typename Ask>
  [[gnu::noinline]] Answer& Learn(std::string_view text, const Ask& ask) {
    Reliance reliance(text);
    reliance.Add(relied());
    Answer answer = ask(reliance);
    const Span span = reliance.span();
    if (span.size == 0) {
      is_settled_ = true;
      return settled_ = std::move(answer);
    }
    if (!variants_) variants_ = std::make_unique<Variants>();
    if (variants_->relied != span || variants_->by_digits.size() == kMostVariants) variants_->by_digits.clear();
    variants_->relied = span;
    return variants_->by_digits.emplace_back(DigitsOf(span, text), std::move(answer)).second;
  }

  Answer settled_{};
  bool is_settled_ = false;
  std::unique_ptr<Variants> variants_;
};

}  // namespace inferdiag::core
