#include "log/parse/echoes.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

bool IsShapeless(const Line& line) {
  const Form::Fit* fit = Echoes::MayBeRoutine(line) ? line.form->layout.form->fit.Settled() : nullptr;
  return fit != nullptr && fit->shape == nullptr;
}

// The same for lines that are alike. Zero if that takes more to tell.
uint64_t KeyOf(const Line& line) {
  const LineForm::Layout& layout = line.form->layout;
  const uint64_t writer = layout.naming.KeyIn(line.text);
  const uint64_t digits = layout.form->matches.KeyFor(layout.message.In(line.text));
  return writer == 0 ? 0 : hashing::Fold(writer + digits, reinterpret_cast<uintptr_t>(line.form) * kHashSeed);
}

}  // namespace

size_t Echoes::Mark(std::span<Line> lines, absl::FunctionRef<bool(const Line&)> stands_alone) {
  size_t length = 0;
  // A line without a time is given that of the one before it.
  size_t since_untimed = seen_;
  for (; length < lines.size(); ++length) {
    const Line& line = lines[length];
    const bool as_before = length > 0 && line.form == lines[length - 1].form && line.IsWhole();
    if (!as_before && !IsShapeless(line)) break;
    const uint64_t key = KeyOf(line);
    Like& like = likes_[key % likes_.size()];
    if (key == 0) break;
    if (like.key != key || like.last < seen_) {
      if (EachCounts(line) || !stands_alone(line)) break;
      like.count = 0;
    }
    const bool timed = line.form->layout.time.size > 0;
    if (like.count > kKeptAtStart && (!timed || like.last >= since_untimed)) lines[like.last - seen_].is_echo = true;
    like = {key, seen_ + length, like.count + 1};
    if (!timed) since_untimed = seen_ + length;
  }
  for (Line& line : lines.first(length).last(std::min(length, kKeptAtEnd))) line.is_echo = false;
  seen_ += length;
  return length;
}

bool Echoes::EachCounts(const Line& line) const {
  const LineForm::Layout& layout = line.form->layout;
  return formats_.Sift({layout.message.In(line.text), layout.form}, forms_).matches.each_counts;
}

}  // namespace inferdiag::core
