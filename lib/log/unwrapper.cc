#include "log/unwrapper.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

constexpr size_t kNarrowestTerminal = 40;
constexpr size_t kWidestTerminal = 400;

}  // namespace

const Line* Unwrapper::Exchange(const Line& line) {
  if (generation_ != forms_->generation()) RenewForms();
  const Line* released = count_ == kLookahead ? Release() : nullptr;
  Row& row = Ahead(count_++);
  row.line = line;
  row.width = line.form->width;
  row.ends_paragraph = line.text.empty() || line.part != Line::Part::kFirst ||
                       (line.text.front() == '`' && line.text.starts_with("```"));
  ++borrowed_;
  __builtin_prefetch(line.form->layout.get());
  return released;
}

void Unwrapper::Keep() {
  for (size_t at = count_ - std::min(borrowed_, count_); at < count_; ++at) {
    Row& row = Ahead(at);
    if (row.bytes.size() < row.line.text.size()) row.bytes.resize(row.line.text.size());
    row.line.text = {row.bytes.data(), row.line.text.copy(row.bytes.data(), row.line.text.size())};
  }
  borrowed_ = 0;
}

[[gnu::noinline]] void Unwrapper::RenewForms() {
  for (size_t at = 0; at < count_; ++at) Ahead(at).line.form = forms_->Of(Ahead(at).line.text).form;
  generation_ = forms_->generation();
}

const Line* Unwrapper::Release() {
  if (generation_ != forms_->generation()) RenewForms();
  const Row& row = Ahead(0);
  if (row.width > edge_) edge_ = 0;
  const bool goes_on = (edge_ != 0 || MayBeAtEdge(row.width)) && GoesOn();
  const Line* line = goes_on || joining_ ? Join(row, goes_on) : &row.line;
  widths_behind_[first_ % kLookbehind] = row.width;
  if (row.ends_paragraph) widths_behind_.fill(0);
  first_ = (first_ + 1) % rows_.size();
  --count_;
  return line;
}

[[gnu::noinline]] const Line* Unwrapper::Join(const Row& row, bool goes_on) {
  if (!std::exchange(joining_, goes_on)) {
    joined_.clear();
    joined_line_.number = row.line.number;
  }
  joined_ += row.line.text;
  if (goes_on) {
    keeps_spaces_ = keeps_spaces_ || row.line.text.ends_with(' ');
    // A row one short of the edge lost a space there when it was copied.
    joined_.append(edge_ - row.width, ' ');
    return nullptr;
  }
  joined_line_.text = joined_;
  joined_line_.form = forms_->Of(joined_).form;
  return &joined_line_;
}

[[gnu::noinline]] bool Unwrapper::GoesOn() {
  const Row& row = Ahead(0);
  const std::string_view text = row.line.text;
  if (count_ < 2 || row.ends_paragraph || Ahead(1).ends_paragraph) return false;
  if (row.width < kNarrowestTerminal || row.width > kWidestTerminal) return false;
  const Start next = StartOf(Ahead(1));
  if (next == Start::kCertain) return false;
  // Some terminals pad each row to the edge when it is copied.
  if (text.ends_with("        ")) return false;
  // A ruled line is drawn to a width on purpose.
  if (text.find_first_not_of(text.front()) == std::string::npos) return false;
  if ((joining_ ? joined_.size() : 0) + text.size() + Ahead(1).line.text.size() >= limits::kLineBytes) return false;
  if (row.width != edge_ && IsAtEdge(row.width)) edge_ = row.width;
  return row.width == edge_ || (row.width + 1 == edge_ && !keeps_spaces_ && next == Start::kNone);
}

bool Unwrapper::MayBeAtEdge(size_t width) const {
  return Ahead(1).line.form != Ahead(0).line.form && Ahead(1).width <= width &&
         std::ranges::max(widths_behind_) <= width;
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
  const auto beginning = [](const Row& row) { return Generalize(row.line.text.substr(0, 12)); };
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
  const Formed text{row.line.text, row.line.form};
  if (const Peeling* peeling = dialect_->PeelingOf(text, false, *forms_)) {
    const Prefix* prefix = peeling->prefix;
    const bool plain = prefix->kind == Prefix::Kind::kTag || prefix->kind == Prefix::Kind::kDecoration;
    return plain ? Start::kPossible : Start::kCertain;
  }
  if (const Form::Fit* fit = dialect_->FitOf(forms_->PartOf(text, Trim(row.line.text)), *forms_)) {
    const Shape* shape = fit->shape;
    if (shape->kind == Shape::Kind::kException || shape->kind == Shape::Kind::kTraceback ||
        shape->kind == Shape::Kind::kFrame || shape->kind == Shape::Kind::kCrash) {
      return Start::kPossible;
    }
  }
  const bool table =
      row.line.text.starts_with("| ") || row.line.text.starts_with("|-") || row.line.text.starts_with("+-");
  return table || row.line.text.starts_with("  ") ? Start::kPossible : Start::kNone;
}

}  // namespace inferdiag::core
