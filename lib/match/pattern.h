#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace inferdiag::core {

using Captures = NameMap<std::string>;

// Where a pattern matched. Its views are of the pattern and of the text that was searched.
struct Match {
  struct Group {
    std::string_view name;
    std::string_view text;
  };

  size_t begin = 0;
  size_t end = 0;
  absl::InlinedVector<Group, 8> groups;  // The named ones that took part.

  // Empty if there is no such group.
  std::string_view operator[](std::string_view name) const;
  // Leaves names that `captures` already has.
  void AddTo(Captures& captures) const;
  // Each cut to at most `bytes`.
  Captures CapturesWithin(size_t bytes) const;
};

// An RE2 pattern over bytes, compiled on first use. Copies share the compiled form, and threads may share a copy.
class Pattern {
 public:
  // A pattern with what pattern_analysis.h says of it. The text is not copied.
  struct Packed {
    std::string_view source;
    std::string_view literals;
    std::string_view needs;
    std::string_view digit_contexts;
    std::string_view phrases;
    std::optional<uint8_t> most_gaps;
  };

  // `literals` are its RequiredLiterals(), and may be left out.
  explicit Pattern(std::string_view source, std::string_view literals = {});
  // It is not compiled until a text meets its needs.
  explicit Pattern(const Packed& packed);

  // One that stands for many, and so has the memory for a larger automaton.
  static Pattern Roomy(std::string source);

  std::string_view source() const;
  std::string_view literals() const;
  std::string_view needs() const;
  std::string_view digit_contexts() const;

  // Empty if the pattern is valid. An invalid one matches nothing.
  std::string SyntaxError() const;
  std::vector<std::string> GroupNames() const;
  // If not, it has no named group. This compiles nothing.
  bool MayCapture() const;

  bool OccursIn(std::string_view text) const;
  bool OccursAtStartOf(std::string_view text) const;
  // `part` lies within `text`, the rest of which still counts for ^, $ and \b.
  bool OccursInPart(std::string_view text, std::string_view part) const;
  bool MatchesAllOf(std::string_view text) const;
  // What comes before `from` still counts for ^ and \b.
  std::optional<Match> Find(std::string_view text, size_t from = 0) const;
  std::optional<Match> MatchStartOf(std::string_view text) const;
  // Of that match, found much sooner than its groups.
  std::optional<size_t> LengthAtStartOf(std::string_view text) const;

  // The part of `text` that holds every match that takes in the bytes from `begin` to `end`.
  std::string_view ReachFrom(std::string_view text, size_t begin, size_t end) const;

  bool IsBlindToDigits() const { return digit_contexts().empty(); }
  // See WithAnyDigits(). It finds the longest match, and no groups.
  const Pattern& ForForms() const;

 private:
  struct State;

  explicit Pattern(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace inferdiag::core
