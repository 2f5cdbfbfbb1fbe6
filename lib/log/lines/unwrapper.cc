#include "log/lines/unwrapper.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

constexpr size_t kNarrowestTerminal = 40;
constexpr size_t kWidestTerminal = 400;

bool MayStartLine(std::string_view text, const Form::Fit* fit) {
  using enum Shape::Kind;
  const Shape::Kind kind = fit == nullptr ? kPlain : fit->shape->kind;
  if (kind == kException || kind == kTraceback || kind == kFrame || kind == kCrash || kind == kError) return true;
  if (fit != nullptr && kind == kPlain) return true;  // Such as "llama_model_load: ...".
  const bool table = text.starts_with("| ") || text.starts_with("|-") || text.starts_with("+-");
  return table || text.starts_with("  ");
}

// Rows of a table, or one message printed again, are also of one width; but they begin alike.
bool BeginAlike(std::string_view one, std::string_view other) {
  constexpr size_t kBytes = 12;
  one = one.substr(0, kBytes);
  other = other.substr(0, kBytes);
  return one == other || MaskNumbers(one) == MaskNumbers(other);
}

}  // namespace

[[gnu::noinline]] const Line* Unwrapper::Join(const Line& row, bool goes_on) {
  if (!std::exchange(joining_, goes_on)) {
    joined_.clear();
    joined_line_.number = row.number;
  }
  joined_ += row.text;
  if (goes_on) {
    keeps_spaces_ = keeps_spaces_ || row.text.ends_with(' ');
    // A row one short of the edge lost a space there when it was copied.
    joined_.append(edge_ - row.form->width, ' ');
    return nullptr;
  }
  joined_line_.text = joined_;
  joined_line_.form = forms_->OfLine(joined_).form;
  return &joined_line_;
}

[[gnu::noinline]] bool Unwrapper::GoesOn(std::span<const Line> rows) {
  const Start next = StartOf(rows[1]);
  if (next == Start::kCertain || (edge_ == 0 && !MayBeAtEdge(rows))) return false;
  const std::string_view text = rows[0].text;
  const size_t width = rows[0].form->width;
  if (EndsParagraph(rows[0]) || EndsParagraph(rows[1])) return false;
  if (width < kNarrowestTerminal || width > kWidestTerminal) return false;
  // Some terminals pad each row to the edge when it is copied.
  if (text.ends_with("        ")) return false;
  // A ruled line is drawn to a width on purpose.
  if (text.find_first_not_of(text.front()) == std::string::npos) return false;
  if ((joining_ ? joined_.size() : 0) + text.size() + rows[1].text.size() >= limits::kLineBytes) return false;
  if (width != edge_ && IsAtEdge(rows)) edge_ = width;
  return width == edge_ || (width + 1 == edge_ && !keeps_spaces_ && next == Start::kNone);
}

bool Unwrapper::MayBeAtEdge(std::span<const Line> rows) const {
  return rows[1].form != rows[0].form &&
         std::max(rows[1].form->width, std::ranges::max(widths_behind_)) <= rows[0].form->width;
}

bool Unwrapper::IsAtEdge(std::span<const Line> rows) {
  if (!MayBeAtEdge(rows)) return false;
  const size_t width = rows[0].form->width;
  const auto breaks_after = [&](size_t at) {
    return StartOf(rows[at + 1]) == Start::kNone && !BeginAlike(rows[at].text, rows[at + 1].text);
  };
  if (rows[1].form->width == width && !breaks_after(0)) return false;
  size_t end = 0;
  size_t as_wide = 0;
  for (; end < std::min(rows.size(), kRowsInSight) && !EndsParagraph(rows[end]); ++end) {
    if (rows[end].form->width > width) return false;
    as_wide += rows[end].form->width == width ? 1 : 0;
  }
  if (as_wide < 2) return false;
  size_t breaks = 0;
  for (size_t at = 0; at + 1 < end && breaks < 2; ++at) {
    if (rows[at].form->width == width && breaks_after(at)) ++breaks;
  }
  return breaks >= 2;
}

Unwrapper::Start Unwrapper::StartOf(const Line& row) {
  if (row.form->start != Start::kUnknown) return row.form->start;
  const Peeling* peeling = formats_->prefixes().PeelingOf({row.text, row.form}, false, *forms_);
  bool is_settled = row.form->peeling.is_settled();
  Start start = Start::kCertain;
  if (peeling == nullptr) {
    const Formed message = forms_->Trimmed({row.text, row.form});
    start = MayStartLine(row.text, formats_->FitOf(message, *forms_)) ? Start::kPossible : Start::kNone;
    is_settled = is_settled && message.form->fit.is_settled();
  } else if (peeling->prefix->kind == Prefix::Kind::kTag || peeling->prefix->kind == Prefix::Kind::kDecoration) {
    start = Start::kPossible;
  }
  if (is_settled) row.form->start = start;
  return start;
}

}  // namespace inferdiag::core
