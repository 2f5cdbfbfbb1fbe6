#include "log/parse/log_formats.h"

#include "match/lower_form.h"

namespace inferdiag::core {
namespace {

std::vector<Pattern> PatternsOf(const std::vector<const Shape*>& shapes) {
  std::vector<Pattern> patterns;
  patterns.reserve(shapes.size());
  for (const Shape* shape : shapes) patterns.push_back(shape->pattern);
  return patterns;
}

std::vector<const Shape*> WithoutLiterals(const std::vector<Shape>& shapes) {
  std::vector<const Shape*> found;
  for (const Shape& shape : shapes) {
    if (shape.pattern.literals().empty()) found.push_back(&shape);
  }
  return found;
}

}  // namespace

LogFormats::LogFormats(std::vector<Prefix> prefixes, std::vector<Shape> shapes, std::vector<Quote> quotes,
                       PatternBank& bank)
    : bank_(bank),
      prefixes_(std::move(prefixes)),
      shapes_(std::move(shapes)),
      quotes_(std::move(quotes)),
      ungated_shapes_(WithoutLiterals(shapes_)),
      ungated_patterns_(PatternsOf(ungated_shapes_)),
      gated_shapes_(bank),
      quote_starts_(bank) {
  for (const Shape& shape : shapes_) {
    if (!shape.pattern.literals().empty()) gated_shapes_.Add(shape.pattern, &shape);
  }
  for (const Quote& quote : quotes_) quote_starts_.Add(quote.start, &quote);
}

std::optional<LogFormats::Quotation> LogFormats::FirstQuoteIn(const Sifted& message) const {
  std::optional<Quotation> first;
  quote_starts_.ForEachMatch(message, [&](const Quote* quote, const Trial& start) {
    const Spans& found = start.Where();
    if (!first || found.begin() < first->begin) first = {quote, found.begin(), found.end()};
  });
  return first;
}

[[gnu::noinline]] Form::Fit& LogFormats::FitOf(std::string_view text, Form& form, Forms& forms) const {
  return form.fit.For(text, [&](Reliance& reliance) { return Fit({text, &form}, forms, reliance); });
}

Form::Fit LogFormats::Fit(Formed message, Forms& forms, Reliance& reliance) const {
  const Shape* gated = gated_shapes_.FirstMatch(Sift(message, forms));
  gated_shapes_.AddReliance(*message.form, reliance);
  const bool none_at_a_glance =
      !forms.plain() && ungated_patterns_.GlanceAt(message.text).kind == PatternList::Glance::Kind::kNoMatch;
  const LowerForm form(message.text);
  for (const size_t index : none_at_a_glance ? ungated_patterns_.apart() : ungated_patterns_.all()) {
    const Shape* shape = ungated_shapes_[index];
    if (gated != nullptr && gated < shape) break;
    if (!forms.plain() && !form.Meets(shape->pattern.needs())) continue;
    reliance.OnStart(shape->pattern);
    if (shape->pattern.OccursAtStartOf(message.text)) return {shape};
  }
  return {gated};
}

}  // namespace inferdiag::core
