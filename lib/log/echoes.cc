#include "log/echoes.h"

#include <algorithm>

namespace inferdiag::core {

namespace {

// The same for lines that are alike. Zero for one that is not routine, though patterns may yet say so of others.
inline uint64_t KeyOf(const Line& line) {
  if (!Echoes::MayBeRoutine(line)) return 0;
  const LineForm::Layout& layout = line.form->layout;
  const Form::Fit* fit = layout.form->fit.Settled();
  const uint64_t writer = layout.naming.KeyIn(line.text);
  if (fit == nullptr || fit->shape != nullptr || writer == 0) return 0;
  const uint64_t digits = layout.form->matches.KeyFor(layout.message.In(line.text));
  return hashing::Fold(writer + digits, reinterpret_cast<uintptr_t>(line.form) * kHashSeed);
}

}  // namespace

size_t Echoes::Mark(std::span<Line> lines) {
  size_t length = 0;
  // A line without a time is given that of the one before it.
  size_t since_untimed = seen_;
  for (; length < lines.size(); ++length) {
    const Line& line = lines[length];
    const uint64_t key = KeyOf(line);
    Like& like = likes_[key % likes_.size()];
    if (key == 0 || (like.key != key && EachCounts(line))) break;
    if (like.key != key || like.last < seen_) like.count = 0;
    const bool timed = line.form->layout.time.size > 0;
    if (like.count > 2 && (!timed || like.last >= since_untimed)) lines[like.last - seen_].is_echo = true;
    like = {key, seen_ + length, like.count + 1};
    if (!timed) since_untimed = seen_ + length;
  }
  for (Line& line : lines.first(length).last(std::min(length, kKeptAtEnd))) line.is_echo = false;
  seen_ += length;
  return length;
}

bool Echoes::EachCounts(const Line& line) const {
  const LineForm::Layout& layout = line.form->layout;
  return dialect_.Sift({layout.message.In(line.text), layout.form}, forms_).matches.each_counts;
}

}  // namespace inferdiag::core
