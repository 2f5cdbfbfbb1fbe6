#include "match/literals/required_literals.h"

#include <absl/strings/ascii.h>
#include <re2/filtered_re2.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <vector>

#include "base/text.h"
#include "match/folded_text.h"
#include "match/literals/pattern_syntax.h"
#include "match/re2_options.h"
#include "match/simd.h"

namespace inferdiag::core {
namespace {

struct Clause {
  std::vector<std::string> literals;
  size_t commonness = 0;

  bool CanBeKey() const {
    return std::ranges::all_of(literals, [](const std::string& it) { return it.size() >= kShortestKeyLiteral; });
  }

  std::string Encoded() const {
    std::string encoded;
    for (const std::string& literal : literals) encoded.append(1, static_cast<char>(literal.size())).append(literal);
    return encoded + '\0';
  }
};

// RE2 gives literals in lower case, so this byte is put before each capital.
constexpr char kCapitalFollows = '\x01';

bool IsMarker(char byte) { return byte == kCapitalFollows || byte == kAnyDigit || byte == kTextEdge; }

bool MayMentionMarker(std::string_view pattern) {
  constexpr auto kEscapes = std::to_array<std::string_view>({R"(\x0)", R"(\x{)", R"(\0)"});
  return std::ranges::any_of(pattern, IsMarker) ||
         std::ranges::any_of(kEscapes, [&](std::string_view it) { return pattern.find(it) != std::string_view::npos; });
}

// Such as "A" or "[AH]".
bool IsCapital(std::string_view token) {
  if (token.starts_with('[')) token = token.substr(1, token.size() - 2);
  return std::ranges::all_of(token, absl::ascii_isupper);
}

// Rewrites the pattern so that the literals which RE2 finds keep their capitals, and run on into \d, ^ and $.
std::string WithMarkers(std::string_view pattern) {
  const auto group = [](char marker, std::string_view token = "") {
    return std::string("(?:").append(1, marker).append(token) += ')';
  };
  std::string rewritten;
  std::vector<std::string> flags(1);  // For each open group. A flag that is switched off again only costs speed.
  for (const std::string_view token : TokensOf(pattern)) {
    const bool is_named_group = token.starts_with("(?P<") || token.starts_with("(?<");
    if (token.starts_with('(') && !token.ends_with(')')) flags.push_back(flags.back());
    if (token.starts_with('(') && !is_named_group) flags.back() += token;
    if (token == ")" && flags.size() > 1) flags.pop_back();

    if (is_named_group) {
      rewritten += "(?:";
    } else if (token == R"(\d)" || token == "[0-9]") {
      rewritten += group(kAnyDigit);
    } else if ((token == "^" || token == "$") && flags.back().find('m') == std::string::npos) {
      rewritten += group(kTextEdge);
    } else if (IsCapital(token) && flags.back().find('i') == std::string::npos) {
      rewritten += group(kCapitalFollows, token);
    } else {
      rewritten += token;
    }
  }
  return rewritten;
}

// Empty if the atom says nothing about a text.
std::string LiteralOf(std::string_view atom, bool has_markers) {
  if (!has_markers && std::ranges::any_of(atom, IsMarker)) return "";
  std::string literal;
  for (char previous = 0; const char byte : atom) {
    // A text has each edge once, though a pattern may have ^ twice.
    const bool is_left_out = byte == kCapitalFollows || (byte == kTextEdge && previous == kTextEdge);
    if (!is_left_out) literal += previous == kCapitalFollows ? absl::ascii_toupper(byte) : byte;
    previous = byte;
  }
  // A literal's size must fit in a byte.
  return literal == std::string(1, kTextEdge) ? "" : literal.substr(0, INT8_MAX);
}

// How many of the lines have the literal, with the first number in it.
size_t CommonnessOf(std::string_view literal, std::string_view lines) {
  return std::ranges::count_if(Split(lines, '\n'), [&](std::string_view line) {
    return FoldedText(line).Contains(literal) && line.find(FirstNumberIn(literal)) != std::string_view::npos;
  });
}

// RE2 lists a pattern's literals, which it calls atoms, and answers only "could a text with just these atoms match?".
// So the atoms are assumed to be present one by one, the least useful first. An atom is left out if the answer would
// become yes. Every match must contain one of the atoms that were left out, so these make a clause. For "a.*(?:bb|cc)",
// "a" is assumed, and "bb" and "cc" are left out. The next round assumes those two from the start, and leaves out "a".
std::vector<Clause> ClausesOf(std::string_view pattern, bool has_markers, std::string_view common_lines) {
  re2::FilteredRE2 filter(1);
  int id = 0;
  if (filter.Add(Piece(pattern), ByteOptions(), &id) != RE2::NoError) return {};
  std::vector<std::string> atoms;
  filter.Compile(&atoms);
  const auto could_match = [&](const std::vector<int>& granted) {
    std::vector<int> patterns;
    filter.AllPotentials(granted, &patterns);
    return !patterns.empty();
  };

  std::vector<int> used;
  std::vector<size_t> commonness;
  for (std::string& atom : atoms) {
    atom = LiteralOf(atom, has_markers);
    if (atom.empty()) used.push_back(static_cast<int>(commonness.size()));
    commonness.push_back(atom.empty() ? 0 : CommonnessOf(atom, common_lines));
  }
  std::vector<int> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int atom) {
    const std::string& text = atoms[atom];
    const size_t letters = text.size() - std::ranges::count(text, kAnyDigit);
    return std::tuple(text.size() >= kShortestKeyLiteral, SIZE_MAX - commonness[atom], letters, text);
  });

  constexpr size_t kMostRounds = 8;
  std::vector<Clause> clauses;
  while (clauses.size() < kMostRounds && !could_match(used)) {
    Clause& clause = clauses.emplace_back();
    std::vector<int> granted = used;
    for (const int atom : order) {
      granted.push_back(atom);
      if (!could_match(granted)) continue;
      granted.pop_back();
      used.push_back(atom);
      clause.literals.push_back(atoms[atom]);
      clause.commonness += commonness[atom];
    }
  }
  return clauses;
}

// The Prefilter files a literal under its last bytes. If those are common, as in "unknown request", then it would
// compare the literal at many places in vain, so the literal is cut after some rarer bytes.
void CutAfterRareWindow(std::string& literal, std::string_view common_lines) {
  if (literal.size() <= kWindowBytes) return;
  const std::string lines = Lower(FoldedText(common_lines).text());
  const std::string folded = Lower(FoldedText(literal).text().substr(1));
  for (size_t end = literal.size(); end >= kWindowBytes; --end) {
    if (lines.find(folded.substr(end - kWindowBytes, kWindowBytes)) == std::string::npos) return literal.resize(end);
    if (IsDigit(literal[end - 1])) return;
  }
}

// The Prefilter finds "3090" and "4090" at the same places, so it is better to look for "#090" once.
void MergeLiteralsThatDifferInDigits(std::vector<std::string>& literals) {
  for (auto one = literals.begin(); one != literals.end(); ++one) {
    const auto merges = [&](const std::string& other) {
      if (!std::ranges::equal(*one, other, {}, FoldDigit, FoldDigit)) return false;
      std::string merged = *one;
      for (size_t at = 0; at < merged.size(); ++at) merged[at] = merged[at] == other[at] ? merged[at] : kAnyDigit;
      constexpr size_t kShortestUsefulNumber = 2;
      if (FirstNumberIn(merged).size() < kShortestUsefulNumber) return false;
      *one = merged;
      return true;
    };
    literals.erase(std::remove_if(one + 1, literals.end(), merges), literals.end());
  }
}

bool HasKey(const std::vector<Clause>& clauses) { return !clauses.empty() && clauses.front().CanBeKey(); }

}  // namespace

RequiredLiterals<std::string> FindRequiredLiterals(std::string_view pattern, std::string_view common_lines) {
  std::vector<Clause> clauses;
  if (!MayMentionMarker(pattern)) clauses = ClausesOf(WithMarkers(pattern), true, common_lines);
  if (!HasKey(clauses)) {
    // RE2 may cut the rewritten pattern's literals at worse places.
    std::vector<Clause> as_written = ClausesOf(pattern, false, common_lines);
    if (HasKey(as_written) || clauses.empty()) clauses = std::move(as_written);
  }
  RequiredLiterals<std::string> required{.first_bytes = FirstBytesOf(pattern), .reads_digits = ReadsDigits(pattern)};
  if (HasKey(clauses)) {
    for (std::string& literal : clauses.front().literals) CutAfterRareWindow(literal, common_lines);
    MergeLiteralsThatDifferInDigits(clauses.front().literals);
    required.key = clauses.front().Encoded();
    clauses.erase(clauses.begin());
  }

  // Looking for more literals than these would take longer than running the pattern.
  constexpr size_t kMostClauses = 4;
  constexpr size_t kMostLiterals = 24;
  std::erase_if(clauses, [](const Clause& it) { return it.literals.empty() || it.literals.size() > kMostLiterals; });
  std::ranges::stable_sort(clauses, {}, [](const Clause& it) {
    // A literal at the start of the text needs no search.
    const bool is_at_start =
        std::ranges::all_of(it.literals, [](const std::string& one) { return one[0] == kTextEdge; });
    return std::tuple(!is_at_start, it.commonness, it.literals.size());
  });
  clauses.resize(std::min(clauses.size(), kMostClauses));
  for (const Clause& clause : clauses) required.clauses += clause.Encoded();
  return required;
}

}  // namespace inferdiag::core
