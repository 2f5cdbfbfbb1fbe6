#include "match/pattern.h"

#include <algorithm>
#include <forward_list>

#include "base/lazy.h"
#include "base/per_process.h"
#include "match/lower_form.h"
#include "match/pattern_analysis.h"
#include "match/re2_options.h"

namespace inferdiag::core {
namespace {

constexpr int kRoomyFactor = 12;

std::optional<Match> Search(const RE2& regex, std::string_view text, size_t from, RE2::Anchor anchor) {
  const int count = regex.options().longest_match() ? 1 : regex.NumberOfCapturingGroups() + 1;
  absl::InlinedVector<re2::StringPiece, 16> pieces(std::max(count, 1));
  if (from > text.size() || !regex.Match(Piece(text), from, text.size(), anchor, pieces.data(), count))
    return std::nullopt;
  Match match;
  match.begin = static_cast<size_t>(pieces[0].data() - text.data());
  match.end = match.begin + pieces[0].size();
  for (const auto& [index, name] : regex.CapturingGroupNames()) {
    if (index < count && !pieces[index].empty())
      match.groups.push_back({name, {pieces[index].data(), pieces[index].size()}});
  }
  return match;
}

}  // namespace

std::string_view Match::operator[](std::string_view name) const {
  const auto* const found = std::ranges::find(groups, name, &Group::name);
  return found == groups.end() ? std::string_view() : found->text;
}

void Match::AddTo(Captures& captures) const {
  for (const Group& group : groups) captures.emplace(group.name, group.text);
}

Captures Match::CapturesWithin(size_t bytes) const {
  Captures captures;
  for (const Group& group : groups) captures.emplace(group.name, Head(group.text, bytes));
  return captures;
}

struct Pattern::State {
  Packed text;
  std::forward_list<std::string> storage;  // Of the text, unless it is packed.
  bool longest = false;
  bool roomy = false;
  PerProcess<RE2> regex;
  Once<Pattern> for_forms;

  const RE2& Compiled() const {
    return regex.Get([this] {
      CheckRoomToCompile(text.source);
      RE2::Options options = ByteOptions();
      options.set_longest_match(longest);
      if (roomy) options.set_max_mem(kRoomyFactor * options.max_mem());
      return RE2(Piece(text.source), options);
    });
  }

  // Null if it is not worth compiling for this text.
  const RE2* CompiledFor(std::string_view subject) const {
    if (const RE2* compiled = regex.Peek()) return compiled;
    return text.needs.empty() || LowerForm(subject).Meets(text.needs) ? &Compiled() : nullptr;
  }

  bool HasPhraseIn(std::string_view subject) const {
    std::string_view clause = text.phrases;
    for (std::string_view phrase; !(phrase = TakeLiteral(clause)).empty();) {
      if (subject.find(phrase) != std::string_view::npos) return true;
    }
    return false;
  }

  bool Occurs(std::string_view subject, RE2::Anchor anchor) const {
    const RE2* compiled = CompiledFor(subject);
    return compiled != nullptr && compiled->Match(Piece(subject), 0, subject.size(), anchor, nullptr, 0);
  }
};

Pattern::Pattern(std::string_view source, std::string_view literals) {
  const auto state = std::make_shared<State>();
  const auto keep = [&](std::string text) { return std::string_view(state->storage.emplace_front(std::move(text))); };
  state->text = {.source = keep(std::string(source)),
                 .literals = keep(std::string(literals)),
                 .digit_contexts = keep(DigitContextsOf(source))};
  // These two only serve those that are tried on every line.
  if (!literals.empty()) {
    state->text.phrases = keep(PhrasesOf(source));
    state->text.most_gaps = MostGapsOf(source);
  }
  state_ = state;
}

Pattern::Pattern(const Packed& packed) {
  auto state = std::make_shared<State>();
  state->text = packed;
  state_ = std::move(state);
}

Pattern Pattern::Roomy(std::string source) {
  auto state = std::make_shared<State>();
  state->text = {.source = state->storage.emplace_front(std::move(source))};
  state->roomy = true;
  return Pattern(std::move(state));
}

std::string_view Pattern::source() const { return state_->text.source; }
std::string_view Pattern::literals() const { return state_->text.literals; }
std::string_view Pattern::needs() const { return state_->text.needs; }
std::string_view Pattern::digit_contexts() const { return state_->text.digit_contexts; }
std::string Pattern::SyntaxError() const { return state_->Compiled().error(); }

std::vector<std::string> Pattern::GroupNames() const {
  std::vector<std::string> names;
  for (const auto& [index, name] : state_->Compiled().CapturingGroupNames()) names.push_back(name);
  return names;
}

bool Pattern::MayCapture() const {
  return source().find("(?P<") != std::string_view::npos || source().find("(?<") != std::string_view::npos;
}

bool Pattern::OccursIn(std::string_view text) const { return OccursInPart(text, text); }

bool Pattern::OccursAtStartOf(std::string_view text) const { return state_->Occurs(text, RE2::ANCHOR_START); }
bool Pattern::OccursInPart(std::string_view text, std::string_view part) const {
  if (!state_->text.phrases.empty()) return state_->HasPhraseIn(part);
  const RE2* regex = state_->CompiledFor(part);
  const auto begin = static_cast<size_t>(part.data() - text.data());
  return regex != nullptr && regex->Match(Piece(text), begin, begin + part.size(), RE2::UNANCHORED, nullptr, 0);
}
bool Pattern::MatchesAllOf(std::string_view text) const { return state_->Occurs(text, RE2::ANCHOR_BOTH); }

std::optional<Match> Pattern::Find(std::string_view text, size_t from) const {
  const RE2* regex = state_->CompiledFor(text);
  return regex == nullptr ? std::nullopt : Search(*regex, text, from, RE2::UNANCHORED);
}

std::optional<Match> Pattern::MatchStartOf(std::string_view text) const {
  const RE2* regex = state_->CompiledFor(text);
  return regex == nullptr ? std::nullopt : Search(*regex, text, 0, RE2::ANCHOR_START);
}

std::optional<size_t> Pattern::LengthAtStartOf(std::string_view text) const {
  const RE2* regex = state_->CompiledFor(text);
  re2::StringPiece match;
  if (regex == nullptr || !regex->Match(Piece(text), 0, text.size(), RE2::ANCHOR_START, &match, 1)) return std::nullopt;
  return match.size();
}

std::string_view Pattern::ReachFrom(std::string_view text, size_t begin, size_t end) const {
  const std::optional<uint8_t> gaps = state_->text.most_gaps;
  if (!gaps) return text;
  for (size_t passed = 0; passed <= *gaps; ++passed) {
    while (passed > 0 && begin > 0 && text[begin - 1] == ' ') --begin;
    while (passed > 0 && end < text.size() && text[end] == ' ') ++end;
    while (begin > 0 && text[begin - 1] != ' ') --begin;
    end = std::min(text.find(' ', end), text.size());
  }
  return text.substr(begin, end - begin);
}

const Pattern& Pattern::ForForms() const {
  return state_->for_forms.Get([this] {
    auto state = std::make_shared<State>();
    state->text = {.source = state->storage.emplace_front(WithAnyDigits(source())), .needs = needs()};
    state->longest = true;
    return Pattern(std::move(state));
  });
}

}  // namespace inferdiag::core
