#include "log/parse/prefixes.h"

#include <algorithm>

#include "match/lower_form.h"

namespace inferdiag::core {
namespace {

std::vector<Pattern> PatternsOf(const std::vector<Prefix>& prefixes) {
  std::vector<Pattern> patterns;
  patterns.reserve(prefixes.size());
  for (const Prefix& prefix : prefixes) patterns.push_back(prefix.pattern);
  return patterns;
}

bool IsBarred(const Prefix& prefix, bool after_header) { return after_header && prefix.kind == Prefix::Kind::kTag; }

// Texts that are alike until a match has ended, and for one byte more, have its groups in the same places.
Peeling& PeelingOfHead(std::string_view text, size_t length, const void* matcher, Forms& forms) {
  return forms.PeelingOf(text.substr(0, length + 1), reinterpret_cast<uintptr_t>(matcher) * kHashSeed + length);
}

void Fill(Peeling& peeling, const Prefix& prefix, std::string_view text, size_t length) {
  const Match match =
      prefix.pattern.MayCapture() ? prefix.pattern.MatchStartOf(text).value_or(Match()) : Match{0, length};
  // RE2 cannot look ahead, so a pattern that must see the message's beginning captures it as "rest".
  const std::string_view seen = match["rest"];
  peeling.size = seen.empty() ? match.end : seen.data() - text.data();
  for (const auto& [name, value] : match.groups) peeling.AddField(name, value, text);
  peeling.in_stream = prefix.kind != Prefix::Kind::kHeader;
  peeling.prefix = &prefix;
}

const Peeling& WithSuffix(const Peeling& peeling, std::string_view text, Forms& forms, Reliance& reliance) {
  const std::optional<Pattern>& suffix = peeling.prefix->suffix;
  if (!suffix) return peeling;
  const std::string_view rest = peeling.RestOf(text);
  if (!suffix->IsBlindToDigits()) reliance.Add(Span::Of(rest, text));
  const std::optional<Match> match = LowerForm(rest).Meets(suffix->needs()) ? suffix->Find(rest) : std::nullopt;
  if (!match) return peeling;
  Peeling& both = forms.NewPeeling() = peeling;
  for (const auto& [name, value] : match->groups) both.AddField(name, value, text);
  both.suffix_size = rest.size() - match->begin;
  return both;
}

}  // namespace

Prefixes::Prefixes(std::vector<Prefix> prefixes) : prefixes_(std::move(prefixes)), patterns_(PatternsOf(prefixes_)) {
  for (const Prefix& prefix : prefixes_) json_fields_.Add(prefix.json_fields);
}

const Peeling* Prefixes::Peel(std::string_view text, bool after_header, Forms& forms, Reliance& reliance) const {
  using enum PatternList::Glance::Kind;
  const PatternList::Glance glance = forms.plain() ? PatternList::Glance() : patterns_.GlanceAt(text);
  // Which prefix a glance saw is known if an earlier text had that head.
  Peeling* const glanced = glance.kind == kMatch ? &PeelingOfHead(text, glance.length, this, forms) : nullptr;
  const bool is_known = glanced != nullptr && glanced->prefix != nullptr && !IsBarred(*glanced->prefix, after_header);

  std::span<const size_t> candidates = is_known || glance.kind == kNoMatch ? patterns_.apart() : patterns_.all();
  if (is_known) {
    const auto rank = static_cast<size_t>(glanced->prefix - prefixes_.data());
    candidates = {candidates.begin(), std::ranges::lower_bound(candidates, rank)};
  }
  const Peeling* peeling = FirstAmong(candidates, text, after_header, glanced, forms, reliance);
  if (peeling == nullptr && is_known) peeling = glanced;
  return peeling == nullptr ? nullptr : &WithSuffix(*peeling, text, forms, reliance);
}

const Peeling* Prefixes::PeelingOf(FormedLine text, bool after_header, Forms& forms) const {
  const auto ask = [&](Recall<const Peeling*>& recall, bool without_tags) {
    return recall.For(text.text, [&](Reliance& reliance) { return Peel(text.text, without_tags, forms, reliance); });
  };
  const Peeling* peeling = ask(text.form->peeling, false);
  if (peeling == nullptr || !IsBarred(*peeling->prefix, after_header)) return peeling;
  auto& other = text.form->peeling_after_header;
  if (!other) other = std::make_unique<Recall<const Peeling*>>();
  return ask(*other, true);
}

const Peeling* Prefixes::FirstAmong(std::span<const size_t> candidates, std::string_view text, bool after_header,
                                    Peeling* glanced, Forms& forms, Reliance& reliance) const {
  const LowerForm form(text);
  for (const size_t index : candidates) {
    const Prefix& prefix = prefixes_[index];
    if (IsBarred(prefix, after_header)) {
      glanced = nullptr;
      continue;
    }
    if (!forms.plain() && !form.Meets(prefix.pattern.needs())) continue;
    reliance.OnStart(prefix.pattern);
    const std::optional<size_t> length = prefix.pattern.LengthAtStartOf(text);
    if (!length) continue;
    Peeling* peeling = glanced;
    if (peeling == nullptr || std::ranges::binary_search(patterns_.apart(), index)) {
      peeling = prefix.pattern.IsBlindToDigits() ? &PeelingOfHead(text, *length, &prefix, forms) : &forms.NewPeeling();
    }
    if (peeling->prefix == nullptr) Fill(*peeling, prefix, text, *length);
    return peeling;
  }
  return nullptr;
}

}  // namespace inferdiag::core
