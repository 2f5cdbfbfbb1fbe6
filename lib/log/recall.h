#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/pattern.h"

namespace inferdiag::core {

// Seeded afresh in each process.
inline size_t QuickHash(std::string_view text) { return absl::HashOf(absl::string_view(text.data(), text.size())); }

// Assignment that is compiled in place, for the few copies that are made of every line.
inline void CopyInto(std::string& kept, std::string_view text) {
  if (kept.size() == text.size()) {
    std::char_traits<char>::copy(kept.data(), text.data(), text.size());
  } else {
    kept = text;
  }
}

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
    return Settled() != nullptr ? first_ : LookUp(text, ask);
  }

  // The answer for every text of the form, if there is one.
  const Answer* Settled() const { return asked_ > 0 && relied_.size == 0 ? &first_ : nullptr; }

 private:
  static constexpr size_t kMostVariants = 16;

  template <typename Ask>
  [[gnu::noinline]] Answer& LookUp(std::string_view text, const Ask& ask) {
    if (asked_ > 0) {
      const size_t digits = DigitsOf(text);
      if (digits == first_digits_) return first_;
      for (size_t at = 0; others_ && at < others_->size(); ++at) {
        if ((*others_)[at].first == digits) return (*others_)[at].second;
      }
    }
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

  size_t DigitsOf(std::string_view text) const { return QuickHash(relied_.In(text)); }

  Answer first_{};
  Span relied_;
  int asked_ = 0;
  size_t first_digits_ = 0;
  std::unique_ptr<std::vector<std::pair<size_t, Answer>>> others_;
};

}  // namespace inferdiag::core
