#include "base/pattern.h"

#include <algorithm>

#include "base/lazy.h"
#include "base/lower_form.h"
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
  Once<std::optional<size_t>> most_gaps;

  const RE2& Compiled() const {
    return regex.Get([this] {
      CheckRoomToCompile();
      RE2::Options options = ByteOptions();
      options.set_longest_match(longest);
      return RE2(Piece(text.source), options);
    });
  }

  // Null if it is not worth compiling for this text.
  const RE2* CompiledFor(std::string_view subject) const {
    if (const RE2* compiled = regex.Peek()) return compiled;
    return text.needs.empty() || LowerForm(subject).Meets(text.needs) ? &Compiled() : nullptr;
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
bool Pattern::OccursInPart(std::string_view text, std::string_view part) const {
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

std::string_view Pattern::ReachFrom(std::string_view text, size_t begin, size_t end) const {
  const std::optional<size_t> gaps = state_->most_gaps.Get([this] { return MostGapsOf(source()); });
  if (!gaps) return text;
  for (size_t passed = 0; passed <= *gaps; ++passed) {
    while (passed > 0 && begin > 0 && text[begin - 1] == ' ') --begin;
    while (passed > 0 && end < text.size() && text[end] == ' ') ++end;
    while (begin > 0 && text[begin - 1] != ' ') --begin;
    end = std::min(text.find(' ', end), text.size());
  }
  return text.substr(begin, end - begin);
}

bool Pattern::IsBlindToDigits() const { return state_->TwinForForms().blind; }
const Pattern& Pattern::ForForms() const { return state_->TwinForForms().for_forms; }
std::string_view Pattern::needs() const { return state_->text.needs; }

std::string FormOf(std::string_view text) {
  std::string form(text.size(), '\0');
  WriteForm(text, form.data(), Case::kKept);
  return form;
}

}  // namespace inferdiag::core
