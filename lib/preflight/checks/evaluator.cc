#include "preflight/checks/evaluator.h"

#include <algorithm>
#include <unordered_set>

namespace inferdiag::core {

void GivenFacts::Set(const std::string& name, std::string text) {
  if (!text.empty()) facts[name] = {Value(std::move(text))};
}

void GivenFacts::SetNumber(const std::string& name, std::optional<int64_t> number) {
  if (number) facts[name] = {Value(static_cast<double>(*number))};
}

void GivenFacts::SetList(const std::string& name, const std::vector<std::string>& items) {
  facts[name] = {Value(Join(items, ","))};
}

Evaluator::Evaluator(const LaunchRules& rules, const GivenFacts& givens, bool exhaustive)
    : rules_(rules), givens_(givens), exhaustive_(exhaustive) {
  for (const auto& [name, given] : givens.facts) {
    any_given_hidden_ = any_given_hidden_ || given.value.hidden();
    any_evidence_ = any_evidence_ || given.evidence;
    maybe_given_.set(SketchOf(name));
  }
}

size_t Evaluator::SketchOf(std::string_view name) {
  if (name.empty()) return 0;
  const auto byte = [&](size_t at) -> size_t { return static_cast<unsigned char>(name[at]); };
  return (((name.size() * 31 + byte(0)) * 31 + byte(name.size() / 2)) * 31 + byte(name.size() - 1)) % kSketches;
}

const GivenFacts::Given* Evaluator::GivenAs(std::string_view name) const {
  if (!maybe_given_[SketchOf(name)]) return nullptr;
  const auto given = givens_.facts.find(name);
  return given == givens_.facts.end() ? nullptr : &given->second;
}

bool Evaluator::IsOutOfSight(std::string_view name) const {
  if (!name.starts_with("flag.")) return givens_.variables_hidden && name.starts_with("env.");
  if (givens_.flags_hidden || !any_given_hidden_) return givens_.flags_hidden;
  // The members of a JSON value that cannot be seen.
  const GivenFacts::Given* whole = GivenAs(name.substr(0, name.find('.', name.find('.') + 1)));
  return whole != nullptr && whole->value.hidden();
}

Value Evaluator::operator[](std::string_view name) {
  if (const GivenFacts::Given* given = GivenAs(name)) return given->value;
  if (const FactName* fact = rules_.DerivedNamed(name)) return ValueOf(*fact);
  return IsOutOfSight(name) ? hidden_ : absent_;
}

const Value& Evaluator::ValueOf(const FactName& fact) {
  const Value* known = fact.slot() < slots_.size() ? slots_[fact.slot()].value : nullptr;
  return known != nullptr ? *known : WorkOut(fact);
}

const Value& Evaluator::WorkOut(const FactName& fact) {
  constexpr size_t kDeepest = 48;
  constexpr size_t kSpareSlots = 256;
  if (fact.slot() >= slots_.size()) slots_.resize(2 * fact.slot() + kSpareSlots);
  const auto settle = [&](const Value& value, const Formula* formula = nullptr) -> const Value& {
    slots_[fact.slot()] = {&value, formula};
    return value;
  };
  if (const GivenFacts::Given* given = GivenAs(fact.text())) return settle(given->value);
  if (IsOutOfSight(fact.text())) return settle(hidden_);
  const std::span<const LaunchRules::Way> ways = rules_.WaysTo(fact);
  if (ways.empty()) return settle(absent_);
  if (depth_ == kDeepest) return absent_;
  // It stands as absent meanwhile, which ends any cycle.
  settle(absent_);
  ++depth_;
  auto [value, formula] = Derive(ways);
  --depth_;
  if (!value.known()) return settle(value.hidden() ? hidden_ : absent_, formula);
  return settle(derived_.emplace_back(fact.text(), std::move(value)).second, formula);
}

Value Evaluator::Evaluate(const Formula& formula) {
  return formula.Evaluate([this](const FactName& fact) -> const Value& { return ValueOf(fact); });
}

bool Evaluator::Holds(const Formula& condition) {
  if (exhaustive_) return Evaluate(condition).Truth() == true;
  return condition.Holds([this](const FactName& fact) -> const Value& { return ValueOf(fact); });
}

Evaluator::Result Evaluator::Derive(std::span<const LaunchRules::Way> ways) {
  const bool any_hidden = any_given_hidden_ || givens_.flags_hidden || givens_.variables_hidden;
  // Nothing if that turns on what is hidden.
  const auto applies = [&](const std::optional<Formula>& condition) -> std::optional<bool> {
    if (!condition || !any_hidden) return !condition || Holds(*condition);
    const Value value = Evaluate(*condition);
    return value.hidden() ? std::nullopt : std::optional(value.Truth() == true);
  };
  for (const LaunchRules::Way& way : ways) {
    const std::optional<bool> taken = applies(way.derivation->condition);
    if (!taken) return {hidden_};
    if (!*taken) continue;
    for (const Derivation::Case& it : way.cases) {
      const std::optional<bool> chosen = applies(it.condition);
      if (!chosen) return {hidden_};
      if (!*chosen) continue;
      if (Value value = Evaluate(it.value); !value.absent()) return {std::move(value), &it.value};
    }
  }
  return {};
}

std::vector<Evidence> Evaluator::EvidenceFor(const Formula& condition) {
  constexpr size_t kMost = 3;
  if (!any_evidence_) return {};
  std::vector<Evidence> evidence;
  std::unordered_set<size_t> seen;
  std::vector<const Formula*> formulas = {&condition};
  const auto visit = [&](const FactName& fact) -> const Value& {
    const Value& value = ValueOf(fact);
    if (&value == &absent_ || !seen.insert(fact.slot()).second) return value;
    if (const GivenFacts::Given* given = GivenAs(fact.text())) {
      const std::optional<Evidence>& line = given->evidence;
      if (line && std::ranges::count(evidence, line->text, &Evidence::text) == 0) evidence.push_back(*line);
    } else if (const Formula* formula = slots_[fact.slot()].formula) {
      formulas.push_back(formula);
    }
    return value;
  };
  for (size_t next = 0; next < formulas.size() && evidence.size() < kMost; ++next) formulas[next]->Evaluate(visit);
  evidence.resize(std::min(evidence.size(), kMost));
  return evidence;
}

std::vector<std::string> Evaluator::Derived() const {
  std::vector<std::string> names;
  names.reserve(derived_.size());
  for (const auto& [name, value] : derived_) names.emplace_back(name);
  return names;
}

}  // namespace inferdiag::core
