#include "base/pattern.h"

#include <re2/set.h>

#include <algorithm>

#include "base/lazy.h"
#include "base/pattern_analysis.h"
#include "base/per_process.h"
#include "base/re2_options.h"
#include "base/vector_scan.h"

namespace inferdiag::core {
namespace {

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

bool MeetsNeeds(std::string_view lower_form, std::string_view needs) {
  for (bool met = false; !needs.empty();) {
    if (needs.front() == kClauseEnd) {
      if (!std::exchange(met, false)) return false;
      needs.remove_prefix(1);
    } else {
      const size_t end = needs.find(kLiteralEnd);
      met = met || lower_form.find(needs.substr(0, end)) != std::string_view::npos;
      needs.remove_prefix(end + 1);
    }
  }
  return true;
}

}  // namespace

std::string_view Match::operator[](std::string_view name) const {
  const auto* const found = std::ranges::find(groups, name, &Group::name);
  return found == groups.end() ? std::string_view() : found->text;
}

void Match::AddTo(Captures& captures) const {
  for (const Group& group : groups) captures.emplace(group.name, group.text);
}

struct Pattern::State {
  struct Twin {
    Pattern for_forms;
    bool blind;
  };

  Packed text;
  std::unique_ptr<const std::string> storage;
  bool longest = false;
  PerProcess<RE2> regex;
  Once<Twin> twin;

  const RE2& Compiled() const {
    return regex.Get([this] {
      RE2::Options options = ByteOptions();
      options.set_longest_match(longest);
      return RE2(Piece(text.source), options);
    });
  }

  // Null if it is not worth compiling for this text.
  const RE2* CompiledFor(std::string_view subject) const {
    if (const RE2* compiled = regex.Peek()) return compiled;
    return text.needs.empty() || MeetsNeeds(Lower(FormOf(subject)), text.needs) ? &Compiled() : nullptr;
  }

  bool Occurs(std::string_view subject, RE2::Anchor anchor) const {
    const RE2* compiled = CompiledFor(subject);
    return compiled != nullptr && compiled->Match(Piece(subject), 0, subject.size(), anchor, nullptr, 0);
  }

  const Twin& TwinForForms() const {
    return twin.Get([this] {
      const FormPattern form = FormPatternOf(text.source);
      auto state = std::make_shared<State>();
      state->storage = std::make_unique<const std::string>(form.source);
      state->text = {*state->storage, "", text.needs};
      state->longest = true;
      return Twin{Pattern(std::move(state)), form.blind};
    });
  }
};

Pattern::Pattern(std::string_view source, std::string_view literals) {
  const auto state = std::make_shared<State>();
  state->storage = std::make_unique<const std::string>(std::string(source).append(literals));
  const std::string_view stored = *state->storage;
  state->text = {stored.substr(0, source.size()), stored.substr(source.size())};
  state_ = state;
}

Pattern::Pattern(const Packed& packed) {
  auto state = std::make_shared<State>();
  state->text = packed;
  state_ = std::move(state);
}

std::string_view Pattern::source() const { return state_->text.source; }
std::string_view Pattern::literals() const { return state_->text.literals; }
std::string Pattern::SyntaxError() const { return state_->Compiled().error(); }

std::vector<std::string> Pattern::GroupNames() const {
  std::vector<std::string> names;
  for (const auto& [index, name] : state_->Compiled().CapturingGroupNames()) names.push_back(name);
  return names;
}

bool Pattern::OccursIn(std::string_view text) const { return state_->Occurs(text, RE2::UNANCHORED); }
bool Pattern::OccursAtStartOf(std::string_view text) const { return state_->Occurs(text, RE2::ANCHOR_START); }
bool Pattern::MatchesAllOf(std::string_view text) const { return state_->Occurs(text, RE2::ANCHOR_BOTH); }

std::optional<Match> Pattern::Find(std::string_view text, size_t from) const {
  const RE2* regex = state_->CompiledFor(text);
  return regex == nullptr ? std::nullopt : Search(*regex, text, from, RE2::UNANCHORED);
}

std::optional<Match> Pattern::MatchStartOf(std::string_view text) const {
  const RE2* regex = state_->CompiledFor(text);
  return regex == nullptr ? std::nullopt : Search(*regex, text, 0, RE2::ANCHOR_START);
}

bool Pattern::IsBlindToDigits() const { return state_->TwinForForms().blind; }
const Pattern& Pattern::ForForms() const { return state_->TwinForForms().for_forms; }
bool Pattern::HasNeedsMetBy(std::string_view lower_form) const { return MeetsNeeds(lower_form, state_->text.needs); }

std::string FormOf(std::string_view text) {
  std::string form(text.size(), '\0');
  WriteForm(text, form.data());
  return form;
}

struct PatternList::State {
  // One automaton for them all is faster for each text, but takes milliseconds to make.
  static constexpr int kTextsWorthASet = 1000;

  std::vector<Pattern> patterns;
  std::atomic<int> texts = 0;
  PerProcess<std::optional<RE2::Set>> set;

  std::optional<RE2::Set> MakeSet() const {
    RE2::Set made(ByteOptions(), RE2::ANCHOR_START);
    const auto add = [&](const Pattern& pattern) { return made.Add(Piece(pattern.ForForms().source()), nullptr) >= 0; };
    if (!std::ranges::all_of(patterns, add) || !made.Compile()) return std::nullopt;
    return made;
  }

  // False if there is no set, or its automaton ran out of memory, which says nothing about the text.
  bool AskSet(std::string_view form, std::vector<int>& matching) {
    if (set.Peek() == nullptr && texts.fetch_add(1, std::memory_order_relaxed) < kTextsWorthASet) return false;
    const std::optional<RE2::Set>& made = set.Get([this] { return MakeSet(); });
    RE2::Set::ErrorInfo error{RE2::Set::kNotCompiled};
    if (made) made->Match(Piece(form), &matching, &error);
    return error.kind == RE2::Set::kNoError;
  }
};

PatternList::PatternList(std::vector<Pattern> patterns) : state_(std::make_shared<State>()) {
  state_->patterns = std::move(patterns);
}

std::vector<int> PatternList::CandidatesFor(std::string_view form) const {
  std::vector<int> candidates;
  if (state_->AskSet(form, candidates)) {
    std::ranges::sort(candidates);
    return candidates;
  }
  candidates.clear();
  const std::string lower = Lower(form);
  for (size_t index = 0; index < state_->patterns.size(); ++index) {
    if (state_->patterns[index].HasNeedsMetBy(lower)) candidates.push_back(static_cast<int>(index));
  }
  return candidates;
}

}  // namespace inferdiag::core
