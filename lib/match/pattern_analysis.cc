#include "match/pattern_analysis.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/filtered_re2.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "match/re2_options.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kDigits = "0123456789";

size_t Through(std::string_view source, std::string_view end, size_t from) {
  const size_t at = source.find(end, from);
  return at == std::string_view::npos ? source.size() : at + end.size();
}

// The escape, or the one byte, that `source` begins with.
std::string_view PieceAt(std::string_view source) {
  size_t size = 1;
  if (source.starts_with("\\x{") || source.starts_with("\\p{") || source.starts_with("\\P{")) {
    size = Through(source, "}", 0);
  } else if (source.starts_with('\\')) {
    size = source.starts_with("\\x") ? 4 : 2;
  }
  return source.substr(0, size);
}

// Whether it stands for one digit, or may.
bool IsOneDigit(std::string_view piece) {
  return piece.starts_with("\\x") ? piece.starts_with("\\x{") || (piece.starts_with("\\x3") && piece.back() <= '9')
                                  : piece.size() <= 2 && absl::ascii_isdigit(piece.back());
}

// Takes a class off `source`, and says whether it treats all digits alike.
bool TakeClass(std::string_view& source) {
  bool even = true;
  bool in_range = false;
  source.remove_prefix(source.starts_with("[^") ? 2 : 1);
  for (bool first = true; !source.empty() && (first || source.front() != ']'); first = false) {
    std::string_view piece = PieceAt(source);
    if (source.starts_with("[:")) piece = source.substr(0, source.find(":]") < 10 ? Through(source, ":]", 0) : 1);
    if (source.starts_with("0-9") && !in_range) piece = source.substr(0, 3);
    even = even && !IsOneDigit(piece);
    in_range = piece == "-";
    source.remove_prefix(piece.size());
  }
  source.remove_prefix(std::min<size_t>(1, source.size()));
  return even;
}

// The length of a count or of a group's name, whose digits match nothing; zero if `source` begins with neither.
size_t SyntaxAt(std::string_view source) {
  if (source.starts_with("(?P<") || source.starts_with("(?<")) return Through(source, ">", 0);
  if (!source.starts_with('{')) return 0;
  size_t end = source.find_first_not_of(kDigits, 1);
  if (end == 1 || end == std::string_view::npos) return 0;
  if (source[end] == ',') end = source.find_first_not_of(kDigits, end + 1);
  return end != std::string_view::npos && source[end] == '}' ? end + 1 : 0;
}

struct Token {
  enum class Kind {
    kByte,  // One that is printable ASCII and no digit.
    kSomeDigit,
    kSomeDigitOrOther,
    kOther,
    kUnread,  // Quoted text, and codes in octal or in braces, are too rare to be worth reading.
  };

  Kind kind;
  std::string_view text;
};

Token TakeToken(std::string_view& source) {
  using enum Token::Kind;
  const std::string_view before = source;
  if (source.starts_with('[')) {
    const bool even = TakeClass(source);
    const std::string_view whole = before.substr(0, before.size() - source.size());
    if (even) return {kOther, whole};
    const bool only_digits = whole.find_first_not_of("0123456789-", 1) == whole.size() - 1 && whole[1] != '-' &&
                             !whole.ends_with("-]") && std::ranges::count(whole, '-') < 2;
    return {only_digits ? kSomeDigit : kSomeDigitOrOther, whole};
  }
  size_t syntax = SyntaxAt(source);
  if (syntax == 0 && source.starts_with("(?")) syntax = source.find_first_of(":)") + 1;
  const std::string_view piece = syntax > 0 ? source.substr(0, syntax) : PieceAt(source);
  source.remove_prefix(piece.size());
  if (syntax > 0) return {kOther, piece};
  if (piece == "\\Q" || (piece.size() > 1 && IsOneDigit(piece))) return {kUnread, piece};
  if (IsOneDigit(piece)) return {kSomeDigit, piece};
  const bool is_byte = piece.size() == 1 ? absl::ascii_isprint(piece[0]) && !absl::StrContains("()|^$.*+?{", piece[0])
                                         : piece.size() == 2 && absl::ascii_ispunct(piece[1]);
  return {is_byte ? kByte : kOther, piece};
}

// Of a byte or an escape. True too for one below the space, with which a range in a class may begin.
bool MayBeSpace(std::string_view piece) {
  if (piece.size() == 1) return static_cast<uint8_t>(piece.front()) <= ' ';
  if (piece.starts_with("\\x")) return ParseInteger(std::string("0").append(piece.substr(1))).value_or(0) <= ' ';
  return !absl::ascii_ispunct(piece[1]) && std::string_view("wdSbBAz").find(piece[1]) == std::string_view::npos;
}

// Takes a class, an escape or a byte off `source`, and says whether it may match a space.
bool TakeAtom(std::string_view& source) {
  const std::string_view before = source;
  if (!source.starts_with('[')) {
    const std::string_view piece = PieceAt(source);
    source.remove_prefix(piece.size());
    return piece == "." || MayBeSpace(piece);
  }
  TakeClass(source);
  const bool negated = before.starts_with("[^");
  for (std::string_view rest = before.substr(1, before.size() - source.size() - 1); !rest.empty();) {
    const std::string_view piece = PieceAt(rest);
    if (negated && (piece == " " || piece == "\\s")) return false;
    if (!negated && (MayBeSpace(piece) || rest.starts_with("[:"))) return true;
    rest.remove_prefix(piece.size());
  }
  return negated;
}

// Of "*", "+", "?" or a count in braces. Nothing if there is no bound.
std::optional<int64_t> MostRepeats(std::string_view repeat) {
  if (repeat == "?") return 1;
  repeat.remove_suffix(1);
  return ParseInteger(repeat.substr(repeat.find_last_of("{,") + 1));
}

// Any text that has the literal has its head.
void AddToClause(std::string_view literal, std::string& clause) {
  literal = literal.substr(0, INT8_MAX);
  if (!literal.empty()) clause.append(1, static_cast<char>(literal.size())).append(literal);
}

// How well the worst of them tells lines apart, in which digits hardly help. Zero if there are none.
size_t WeakestOf(std::string_view literals) {
  size_t weakest = 0;
  for (const std::string_view literal : Split(literals, kLiteralEnd)) {
    const size_t strength = 4 * literal.size() - 3 * std::ranges::count_if(literal, absl::ascii_isdigit);
    if (strength > 0 && (weakest == 0 || strength < weakest)) weakest = strength;
  }
  return weakest;
}

// RE2's prefilter only answers "could a text with just these atoms match?".
class Re2Prefilter {
 public:
  Re2Prefilter(std::string_view source, int shortest) : filter_(shortest) {
    CheckRoomToCompile(source);
    int id = 0;
    valid_ = filter_.Add(Piece(source), ByteOptions(), &id) == RE2::NoError;
    if (valid_) filter_.Compile(&atoms_);
    order_.resize(atoms_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [this](int atom) { return std::pair(atoms_[atom].size(), atoms_[atom]); });
  }

  // Grants atoms, shortest first, for as long as the answer stays no: a match must then contain one of those that were
  // withheld. Those of earlier clauses are granted from the start. Empty once there is nothing more to say.
  std::string NextClause() {
    std::vector<int> granted = used_;
    if (!valid_ || CouldMatch(granted)) return "";
    std::string clause;
    for (const int atom : order_) {
      granted.push_back(atom);
      if (!CouldMatch(granted)) continue;
      granted.pop_back();
      used_.push_back(atom);
      valid_ = valid_ && atoms_[atom].find(kLiteralEnd) == std::string::npos;
      clause.append(atoms_[atom]) += kLiteralEnd;
    }
    return valid_ ? clause : "";
  }

 private:
  bool CouldMatch(const std::vector<int>& granted) const {
    std::vector<int> potentials;
    filter_.AllPotentials(granted, &potentials);
    return !potentials.empty();
  }

  re2::FilteredRE2 filter_;
  bool valid_;
  std::vector<std::string> atoms_;
  std::vector<int> order_;
  std::vector<int> used_;
};

}  // namespace

std::string WithAnyDigits(std::string_view source, std::string_view digit) {
  std::string made;
  while (!source.empty()) {
    const Token token = TakeToken(source);
    if (token.kind == Token::Kind::kUnread) return "(?s:.*)";
    if (token.kind == Token::Kind::kSomeDigit || token.text == "\\d") {
      made.append("(?:").append(digit).append(")");
    } else if (token.kind == Token::Kind::kSomeDigitOrOther) {
      made.append("(?:").append(digit).append("|").append(token.text).append(")");
    } else {
      made += token.text;
    }
  }
  return made;
}

std::string WithoutNames(std::string_view source) {
  std::string made;
  for (const std::string_view whole = source; !source.empty();) {
    const Token token = TakeToken(source);
    if (token.kind == Token::Kind::kUnread) return std::string(whole);
    made += token.text.starts_with("(?P<") ? "(?:" : token.text;
  }
  return made;
}

std::string DigitContextsOf(std::string_view source) {
  using enum Token::Kind;
  if (std::ranges::none_of(source, absl::ascii_isdigit)) return "";
  std::string contexts;
  std::string literal;
  bool tells_digits = false;
  while (!source.empty()) {
    const Token token = TakeToken(source);
    const bool repeats = !source.empty() && std::string_view("*+?{").find(source.front()) != std::string_view::npos;
    if (token.kind == kUnread || token.kind == kSomeDigitOrOther || (token.kind == kSomeDigit && repeats)) {
      return {1, '0', kClauseEnd};
    }
    const bool goes_on = token.kind != kOther && !repeats;
    if (goes_on) literal += token.kind == kSomeDigit ? '0' : absl::ascii_tolower(token.text.back());
    tells_digits = tells_digits || token.kind == kSomeDigit;
    if (goes_on && !source.empty()) continue;
    if (std::exchange(tells_digits, false)) AddToClause(literal.size() > INT8_MAX ? "0" : literal, contexts);
    literal.clear();
  }
  return contexts.empty() ? contexts : contexts + kClauseEnd;
}

std::string PhrasesOf(std::string_view source) {
  std::string clause;
  for (std::string phrase;;) {
    const bool at_end = source.empty();
    const Token token = at_end ? Token{Token::Kind::kOther, "|"} : TakeToken(source);
    const bool is_byte =
        token.kind == Token::Kind::kByte ||
        (token.text.size() == 1 && (token.kind == Token::Kind::kSomeDigit || !absl::ascii_isascii(token.text[0])));
    if (is_byte) {
      phrase += token.text.back();
      continue;
    }
    if (token.text != "|" || phrase.empty() || phrase.size() > INT8_MAX) return "";
    AddToClause(std::exchange(phrase, {}), clause);
    if (at_end) return clause + kClauseEnd;
  }
}

std::optional<uint8_t> MostGapsOf(std::string_view source) {
  constexpr size_t kMostWorthCounting = 16;
  struct Group {
    size_t earlier_branches = 0;
    size_t branch = 0;
    size_t most() const { return std::max(earlier_branches, branch); }
  };
  if (source.find("\\Q") != std::string_view::npos) return std::nullopt;
  std::vector<Group> open(1);
  size_t last = 0;  // Of what a repeat would apply to.
  for (bool after_space = false; !source.empty();) {
    const char first = source.front();
    const std::string_view token = source.substr(0, std::max<size_t>(SyntaxAt(source), 1));
    const bool is_repeat = token == "*" || token == "+" || token == "?" || (first == '{' && token.size() > 1);
    const bool is_atom = !is_repeat && first != '(' && first != '|' && first != ')';
    if (!is_atom) source.remove_prefix(token.size());
    if (is_atom) {
      open.back().branch += last = TakeAtom(source) ? 1 : 0;
    } else if (first == '(') {
      open.emplace_back();
      last = 0;
    } else if (first == '|') {
      open.back() = {open.back().most(), 0};
    } else if (first == ')' && open.size() > 1) {
      last = open.back().most();
      open.pop_back();
      open.back().branch += last;
    } else if (last > 0 && !after_space) {
      const std::optional<int64_t> times = MostRepeats(token);
      if (!times) return std::nullopt;
      open.back().branch += last * std::max<int64_t>(*times - 1, 0);
    }
    if (open.back().branch > kMostWorthCounting) return std::nullopt;
    after_space = first == ' ';
  }
  return open.back().most();
}

std::string RequiredLiterals(std::string_view source) {
  // Without names, a literal can run on into a group; but it may then be cut elsewhere.
  const std::string unnamed = WithoutNames(source);
  std::string as_written = Re2Prefilter(source, kShortestLiteral).NextClause();
  if (unnamed == source) return as_written;
  const std::string literals = Re2Prefilter(unnamed, kShortestLiteral).NextClause();
  return WeakestOf(literals) > WeakestOf(as_written) ? literals : as_written;
}

std::string NeedsOf(std::string_view source) {
  constexpr size_t kMostClauses = 4;
  // More literals than this take longer to look for than the pattern.
  constexpr int kMostLiterals = 24;
  constexpr std::string_view kRareBytes = "\t`%|@#~^";
  Re2Prefilter filter(WithAnyDigits(source, "0"), 1);
  std::string needs;
  for (size_t count = 0; count < 2 * kMostClauses; ++count) {
    const std::string literals = filter.NextClause();
    if (literals.empty()) break;
    std::string clause;
    for (const std::string_view literal : Split(literals, kLiteralEnd)) AddToClause(literal, clause);
    clause += kClauseEnd;
    if (literals.size() == 2 && kRareBytes.find(literals.front()) != std::string_view::npos) {
      needs.insert(0, clause);
    } else if (count < kMostClauses && std::ranges::count(literals, kLiteralEnd) <= kMostLiterals) {
      needs += clause;
    }
  }
  return needs;
}

}  // namespace inferdiag::core
