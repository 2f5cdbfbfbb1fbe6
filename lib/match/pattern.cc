#include "match/pattern.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/lazy.h"
#include "base/per_process.h"
#include "match/folded_text.h"
#include "match/literals/pattern_syntax.h"
#include "match/re2_options.h"

namespace inferdiag::core {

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
  std::string_view source;
  Literals literals;
  int64_t memory = kPatternMemory;
  std::string storage;  // What `source` and `literals` point into, unless the pattern is packed.
  PerProcess<RE2> regex;
  Once<std::vector<std::string>> phrases;

  const RE2& Compiled() const {
    return regex.Get([this] { return RE2(Piece(source), ByteOptions(memory)); });
  }

  bool MayCapture() const {
    for (size_t at = source.find('<'); at != std::string_view::npos; at = source.find('<', at + 1)) {
      if (source.substr(0, at).ends_with("(?P") || source.substr(0, at).ends_with("(?")) return true;
    }
    return false;
  }

  bool MayOccurIn(std::string_view text) const {
    if (literals.key.empty() && literals.clauses.empty()) return true;
    const FoldedText folded(text);
    return folded.Satisfies(literals.key, true) && folded.Satisfies(literals.clauses, true);
  }

  // Only the knowledge's patterns have a key. The others may be run many times over one long text, which is for RE2.
  const std::vector<std::string>& Phrases() const {
    return phrases.Get([this] { return literals.key.empty() ? std::vector<std::string>() : PhrasesOf(source); });
  }

  // As RE2 would, it finds the leftmost match, and there the first phrase.
  bool FindPhrase(std::string_view text, size_t from, std::span<re2::StringPiece> groups) const {
    size_t leftmost = std::string_view::npos;
    for (const std::string& phrase : Phrases()) {
      if (const size_t at = text.find(phrase, from); at < leftmost) {
        leftmost = at;
        if (!groups.empty()) groups[0] = Piece(text.substr(at, phrase.size()));
      }
    }
    return leftmost != std::string_view::npos;
  }

  bool Search(std::string_view text, size_t from, RE2::Anchor anchor, std::span<re2::StringPiece> groups = {}) const {
    if (from > text.size()) return false;
    if (regex.Peek() == nullptr) {
      if (anchor == RE2::UNANCHORED && !Phrases().empty()) return FindPhrase(text, from, groups);
      if (!MayOccurIn(text)) return false;
    }
    return Compiled().Match(Piece(text), from, text.size(), anchor, groups.data(), static_cast<int>(groups.size()));
  }

  std::optional<Match> Capture(std::string_view text, size_t from, RE2::Anchor anchor) const {
    if (regex.Peek() == nullptr && !MayOccurIn(text)) return std::nullopt;
    const RE2* compiled = MayCapture() ? &Compiled() : nullptr;
    absl::InlinedVector<re2::StringPiece, 16> groups(
        compiled == nullptr ? 1 : std::max(compiled->NumberOfCapturingGroups(), 0) + 1);
    if (!Search(text, from, anchor, groups)) return std::nullopt;

    const auto begin = static_cast<size_t>(groups[0].data() - text.data());
    Match match{begin, begin + groups[0].size()};
    if (compiled == nullptr) return match;
    for (const auto& [index, name] : compiled->CapturingGroupNames()) {
      if (!groups[index].empty()) match.groups.push_back({name, {groups[index].data(), groups[index].size()}});
    }
    return match;
  }
};

Pattern::Pattern(std::string_view source) {
  auto state = std::make_shared<State>();
  state->source = state->storage = source;
  state_ = std::move(state);
}

Pattern Pattern::WithLiterals(std::string_view source) {
  const RequiredLiterals<std::string> found = FindRequiredLiterals(source);
  auto state = std::make_shared<State>();
  std::string_view rest = state->storage = found.key + found.clauses + found.first_bytes + std::string(source);
  const auto take = [&](const std::string& part) {
    return std::exchange(rest, rest.substr(part.size())).substr(0, part.size());
  };
  state->literals = {take(found.key), take(found.clauses), take(found.first_bytes), found.reads_digits};
  state->source = rest;
  return Pattern(std::move(state));
}

Pattern Pattern::Packed(std::string_view source, Literals literals) {
  auto state = std::make_shared<State>();
  state->source = source;
  state->literals = literals;
  return Pattern(std::move(state));
}

Pattern Pattern::Joined(std::string_view source) {
  auto state = std::make_shared<State>();
  state->source = state->storage = source;
  state->memory = 12 * kPatternMemory;
  return Pattern(std::move(state));
}

std::string_view Pattern::source() const { return state_->source; }
const Pattern::Literals& Pattern::literals() const { return state_->literals; }

std::string Pattern::SyntaxError() const { return state_->Compiled().error(); }

std::vector<std::string> Pattern::GroupNames() const {
  std::vector<std::string> names;
  for (const auto& [index, name] : state_->Compiled().CapturingGroupNames()) names.push_back(name);
  return names;
}

bool Pattern::MayCapture() const { return state_->MayCapture(); }

bool Pattern::OccursIn(std::string_view text) const { return state_->Search(text, 0, RE2::UNANCHORED); }
bool Pattern::OccursAtStartOf(std::string_view text) const { return state_->Search(text, 0, RE2::ANCHOR_START); }
bool Pattern::MatchesAllOf(std::string_view text) const { return state_->Search(text, 0, RE2::ANCHOR_BOTH); }

std::optional<Match> Pattern::Find(std::string_view text, size_t from) const {
  return state_->Capture(text, from, RE2::UNANCHORED);
}

std::optional<Match> Pattern::MatchStartOf(std::string_view text) const {
  return state_->Capture(text, 0, RE2::ANCHOR_START);
}

std::optional<std::string_view> Pattern::MatchedPartOf(std::string_view text) const {
  re2::StringPiece match;
  if (!state_->Search(text, 0, RE2::UNANCHORED, {&match, 1})) return std::nullopt;
  return std::string_view(match.data(), match.size());
}

std::optional<size_t> Pattern::LengthAtStartOf(std::string_view text) const {
  re2::StringPiece match;
  if (!state_->Search(text, 0, RE2::ANCHOR_START, {&match, 1})) return std::nullopt;
  return match.size();
}

}  // namespace inferdiag::core
