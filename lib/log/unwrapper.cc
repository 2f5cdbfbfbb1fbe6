#include "log/unwrapper.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

constexpr size_t kNarrowestTerminal = 40;
constexpr size_t kWidestTerminal = 400;

}  // namespace

void Unwrapper::Feed(const Line& line, LineSink sink) {
  RenewForms();
  if (count_ == kLookahead) Release(sink);
  Row& row = rows_[(first_ + count_++) % rows_.size()];
  row.number = line.number;
  row.part = line.part;
  if (row.bytes.size() < line.text.size()) row.bytes.resize(line.text.size());
  row.size = line.text.copy(row.bytes.data(), line.text.size());
  row.form = line.form;
  row.width = line.form->width;
  row.ends_paragraph = line.text.empty() || line.text.starts_with("```") || line.part != Line::Part::kFirst;
}

void Unwrapper::Finish(LineSink sink) {
  RenewForms();
  while (count_ > 0) Release(sink);
}

void Unwrapper::RenewForms() {
  if (generation_ == forms_->generation()) return;
  for (Row& row : rows_) row.form = forms_->Of(row.text()).form;
  generation_ = forms_->generation();
}

void Unwrapper::Release(LineSink sink) {
  const Row& row = Ahead(0);
  if (row.width > edge_) edge_ = 0;
  if (GoesOn()) {
    if (joined_.empty()) joined_number_ = row.number;
    keeps_spaces_ = keeps_spaces_ || row.text().ends_with(' ');
    // A row one short of the edge lost a space there when it was copied.
    joined_.append(row.text()).append(edge_ - row.width, ' ');
  } else if (joined_.empty()) {
    sink({row.number, row.part, row.text(), row.form});
  } else {
    joined_ += row.text();
    sink({joined_number_, Line::Part::kFirst, joined_, forms_->Of(joined_).form});
    joined_.clear();
  }
  widths_behind_[first_ % kLookbehind] = row.width;
  if (row.ends_paragraph) widths_behind_.fill(0);
  first_ = (first_ + 1) % rows_.size();
  --count_;
}

bool Unwrapper::GoesOn() {
  const Row& row = Ahead(0);
  if (count_ < 2 || row.ends_paragraph || Ahead(1).ends_paragraph) return false;
  if (edge_ == 0 && !MayBeAtEdge(row.width)) return false;
  // Some terminals pad each row to the edge when it is copied.
  if (row.text().ends_with("        ")) return false;
  // A ruled line is drawn to a width on purpose.
  if (row.text().find_first_not_of(row.text().front()) == std::string::npos) return false;
  if (row.width < kNarrowestTerminal || row.width > kWidestTerminal) return false;
  if (joined_.size() + row.text().size() + Ahead(1).text().size() >= limits::kLineBytes) return false;
  if (row.width == edge_) return StartOf(Ahead(1)) != Start::kCertain;
  if (IsAtEdge(row.width)) {
    edge_ = row.width;
    return StartOf(Ahead(1)) != Start::kCertain;
  }
  return row.width + 1 == edge_ && !keeps_spaces_ && StartOf(Ahead(1)) == Start::kNone;
}

bool Unwrapper::MayBeAtEdge(size_t width) const {
  return Ahead(1).width <= width && Ahead(1).form != Ahead(0).form && std::ranges::max(widths_behind_) <= width;
}

bool Unwrapper::IsAtEdge(size_t width) {
  if (!MayBeAtEdge(width)) return false;
  size_t end = 0;
  size_t as_wide = 0;
  for (; end < count_ && !Ahead(end).ends_paragraph; ++end) {
    if (Ahead(end).width > width) return false;
    as_wide += Ahead(end).width == width ? 1 : 0;
  }
  if (as_wide < 2) return false;
  // Rows of a table, or one message printed again, are also of one width; but they begin alike.
  const auto beginning = [](const Row& row) { return Generalize(row.text().substr(0, 12)); };
  size_t breaks = 0;
  for (size_t at = 0; at + 1 < end && breaks < 2; ++at) {
    if (Ahead(at).width != width) continue;
    if (StartOf(Ahead(at + 1)) == Start::kNone && beginning(Ahead(at)) != beginning(Ahead(at + 1))) {
      ++breaks;
    } else if (Ahead(at + 1).width == width && at == 0) {
      return false;
    }
  }
  return breaks >= 2;
}

Unwrapper::Start Unwrapper::StartOf(const Row& row) {
  const Formed text{row.text(), row.form};
  if (const Peeling* peeling = dialect_->PeelingOf(text, false, *forms_)) {
    const Prefix* prefix = peeling->prefix;
    const bool plain = prefix->kind == Prefix::Kind::kTag || prefix->kind == Prefix::Kind::kDecoration;
    return plain ? Start::kPossible : Start::kCertain;
  }
  if (const Form::Fit* fit = dialect_->FitOf(forms_->PartOf(text, Trim(row.text())), *forms_)) {
    const Shape* shape = fit->shape;
    if (shape->kind == Shape::Kind::kException || shape->kind == Shape::Kind::kTraceback ||
        shape->kind == Shape::Kind::kFrame || shape->kind == Shape::Kind::kCrash) {
      return Start::kPossible;
    }
  }
  const bool table = row.text().starts_with("| ") || row.text().starts_with("|-") || row.text().starts_with("+-");
  return table || row.text().starts_with("  ") ? Start::kPossible : Start::kNone;
}

}  // namespace inferdiag::core
