#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "base/formatted.h"
#include "base/limits.h"
#include "expr/expr.h"

namespace inferdiag::core {
namespace {

using Kind = Expr::Kind;

enum Level { kChoice, kOr, kAnd, kNot, kComparison, kOtherwise, kSum, kProduct, kSign };

// Each before any that it starts with.
constexpr auto kOperators = std::to_array<std::pair<std::string_view, Level>>({{"??", kOtherwise},
                                                                               {"?", kChoice},
                                                                               {"or", kOr},
                                                                               {"and", kAnd},
                                                                               {"==", kComparison},
                                                                               {"!=", kComparison},
                                                                               {"<=", kComparison},
                                                                               {">=", kComparison},
                                                                               {"<", kComparison},
                                                                               {">", kComparison},
                                                                               {"~", kComparison},
                                                                               {"in", kComparison},
                                                                               {"+", kSum},
                                                                               {"-", kSum},
                                                                               {"*", kProduct},
                                                                               {"//", kProduct},
                                                                               {"/", kProduct},
                                                                               {"%", kProduct}});

constexpr auto kUnits =
    std::to_array<std::pair<std::string_view, double>>({{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}});

using Operator = std::pair<std::string_view, Level>;

// Null if the text starts with none.
const Operator* OperatorAt(std::string_view text) {
  if (text.empty() || text.front() == ',' || text.front() == '(' || text.front() == ')') return nullptr;
  const auto* found = std::ranges::find_if(kOperators, [&](const Operator& known) {
    return known.first.front() == text.front() && text.starts_with(known.first);
  });
  return found == kOperators.end() ? nullptr : found;
}

bool SpeaksOfVersions(const Expr& term) {
  return term.constant.is_text() || (term.fact && term.fact->text().ends_with("version"));
}

void ReadAsVersion(Expr& term) {
  const std::optional<Version> version = term.constant.is_text() ? Version::Parse(term.constant.text()) : std::nullopt;
  if (version) term.version = std::make_unique<const Version>(*version);
}

bool Fits(const Function& function, size_t operands) {
  if (function.takes == Function::Takes::kTwoOrMore) return operands >= 2;
  return operands == (function.takes == Function::Takes::kOne ? 1 : 2);
}

bool IsInName(char byte) { return absl::ascii_isalnum(byte) || byte == '_' || byte == '.'; }

class Parser {
 public:
  Parser(std::string_view source, bool checks) : rest_(source), checks_(checks) { Advance(); }

  Expr Whole() {
    Expr term = Expression(kChoice);
    if (!token_.empty()) Fail("expected an operator");
    return term;
  }

 private:
  [[noreturn]] void Fail(std::string_view cause) const {
    constexpr size_t kQuotedBytes = 30;
    const std::string place = std::string(token_).append(Head(rest_, kQuotedBytes));
    throw std::invalid_argument(Formatted("%s at %s", cause, place.empty() ? "the end" : '"' + place + '"'));
  }

  size_t LengthOfToken() const {
    if (rest_.starts_with('\'')) return std::min(rest_.find('\'', 1), rest_.size() - 1) + 1;
    if (rest_.empty() || IsInName(rest_.front())) {
      return static_cast<size_t>(
          std::find_if_not(rest_.begin(), rest_.end(), [](char byte) { return IsInName(byte); }) - rest_.begin());
    }
    const Operator* found = OperatorAt(rest_);
    return found == nullptr ? 1 : found->first.size();
  }

  std::string_view Advance() {
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
    const std::string_view passed = std::exchange(token_, rest_.substr(0, LengthOfToken()));
    rest_.remove_prefix(token_.size());
    return passed;
  }

  bool Accept(std::string_view token) { return token_ == token && !Advance().empty(); }

  void Expect(std::string_view token) {
    if (!Accept(token)) Fail(Formatted("expected \"%s\"", token));
  }

  Expr Combined(Kind kind, std::vector<Expr> operands) const {
    Expr term{.kind = kind, .operands = std::move(operands)};
    for (const Expr& operand : term.operands) term.height = std::max(term.height, operand.height + 1);
    if (term.height > limits::kNesting) Fail(Formatted("nested deeper than the limit of %d levels", limits::kNesting));
    return term;
  }

  Expr Applied(const Function& function, std::vector<Expr> operands) const {
    Expr call = Combined(Kind::kCall, std::move(operands));
    call.function = &function;
    call.of_versions = std::ranges::any_of(call.operands, SpeaksOfVersions);
    if (function.takes != Function::Takes::kOneAndPattern) {
      std::ranges::for_each(call.operands, ReadAsVersion);
      return call;
    }
    if (!call.operands.back().constant.is_text()) Fail("a pattern must be quoted text, before the part");
    call.pattern = std::make_unique<const ValuePattern>(call.operands.back().constant.text());
    call.operands.pop_back();
    const std::string fault = checks_ ? call.pattern->regex().SyntaxError() : "";
    if (!fault.empty()) Fail(fault + ", before the part");
    return call;
  }

  Expr Call(std::string_view name, std::vector<Expr> operands) const {
    if (name == "known" && operands.size() == 1) return Combined(Kind::kKnown, std::move(operands));
    const Function* function = FunctionNamed(name);
    if (function == nullptr || !Fits(*function, operands.size())) {
      Fail(Formatted("no function \"%s\" takes %d values, before the part", name, operands.size()));
    }
    if (operands.size() <= 2) return Applied(*function, std::move(operands));
    Expr call = std::move(operands.front());
    for (Expr& next : std::span(operands).subspan(1))
      call = Applied(*function, ListOf(std::move(call), std::move(next)));
    return call;
  }

  template <typename... Terms>
  static std::vector<Expr> ListOf(Terms... terms) {
    std::vector<Expr> list;
    list.reserve(sizeof...(terms));
    (list.push_back(std::move(terms)), ...);
    return list;
  }

  std::vector<Expr> Arguments(std::vector<Expr> list) {
    Expect("(");
    do {
      list.push_back(Expression(kChoice));
    } while (Accept(","));
    Expect(")");
    return list;
  }

  Expr Operand() {
    if (Accept("not")) return Combined(Kind::kNot, ListOf(Expression(kNot)));
    if (Accept("-")) return Call("-", ListOf(Expr{.constant = Value(0.0)}, Expression(kSign)));
    if (Accept("(")) {
      Expr inner = Expression(kChoice);
      Expect(")");
      return inner;
    }
    if (token_.size() > 1 && token_.starts_with('\'') && token_.ends_with('\'')) {
      return {.constant = Value(std::string(Trim(Advance(), "'")))};
    }
    const Operator* word = OperatorAt(token_);
    const bool is_operator = word != nullptr && word->first == token_;
    if (token_.empty() || !IsInName(token_.front()) || is_operator) Fail("expected a value");
    if (absl::ascii_isdigit(token_.front())) {
      const std::optional<double> number = ParseNumber(token_);
      if (!number) Fail("expected a number, or a version in quotes");
      Advance();
      return {.constant = Value(*number)};
    }
    const std::string_view name = Advance();
    if (token_ == "(") return Call(name, Arguments({}));
    if (name == "true" || name == "false") return {.constant = Value(name == "true")};
    for (const auto& [unit, bytes] : kUnits) {
      if (name == unit) return {.constant = Value(bytes)};
    }
    return {.kind = Kind::kFact, .fact = FactName(name)};
  }

  Expr Continued(Expr left, std::string_view sign, Level level) {
    if (sign == "in") return Combined(Kind::kAmong, Arguments(ListOf(std::move(left))));
    if (level == kChoice) {
      Expr chosen = Expression(kChoice);
      Expect(":");
      return Combined(Kind::kChoice, ListOf(std::move(left), std::move(chosen), Expression(kChoice)));
    }
    std::vector<Expr> operands = ListOf(std::move(left), Expression(static_cast<Level>(level + 1)));
    if (level == kOtherwise) return Combined(Kind::kOtherwise, std::move(operands));
    if (sign == "==") return Combined(Kind::kAmong, std::move(operands));
    if (sign == "!=") return Combined(Kind::kNot, ListOf(Combined(Kind::kAmong, std::move(operands))));
    if (level > kAnd) return Call(sign, std::move(operands));
    return Combined(level == kAnd ? Kind::kAnd : Kind::kOr, std::move(operands));
  }

  Expr Expression(Level loosest) {
    if (++depth_ > limits::kNesting) Fail(Formatted("nested deeper than the limit of %d levels", limits::kNesting));
    Expr term = Operand();
    for (;;) {
      const Operator* next = OperatorAt(token_);
      if (next == nullptr || next->first.size() != token_.size() || next->second < loosest) break;
      term = Continued(std::move(term), Advance(), next->second);
    }
    --depth_;
    return term;
  }

  std::string_view rest_;
  std::string_view token_;
  bool checks_;
  size_t depth_ = 0;
};

}  // namespace

Expr ParseFormula(std::string_view source, bool checks) { return Parser(source, checks).Whole(); }

}  // namespace inferdiag::core
