#include "compat/formula.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "compat/term.h"

namespace inferdiag::core {
namespace {

// Something that is made on first use. Threads that race may each make one, and all but the first drop theirs.
template <typename T>
class MadeOnDemand {
 public:
  MadeOnDemand() = default;
  MadeOnDemand(const MadeOnDemand&) = delete;
  MadeOnDemand& operator=(const MadeOnDemand&) = delete;
  ~MadeOnDemand() { delete made_.load(); }

  template <typename Make>
  const T& Get(Make make) const {
    const T* made = made_.load(std::memory_order_acquire);
    if (made != nullptr) return *made;
    auto mine = std::make_unique<const T>(make());
    return made_.compare_exchange_strong(made, mine.get(), std::memory_order_acq_rel) ? *mine.release() : *made;
  }

 private:
  mutable std::atomic<const T*> made_ = nullptr;
};

struct Condition {
  std::string_view source;
  MadeOnDemand<Term> parsed;

  const Term& term() const {
    return parsed.Get([this] { return ParseFormula(source, false); });
  }
};

// The parts between each " and ", if that is what holds the whole together. Otherwise the whole.
std::vector<std::string_view> PartsOf(std::string_view source) {
  constexpr std::string_view kAnd = " and ";
  std::vector<std::string_view> parts;
  size_t begin = 0;
  size_t depth = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char byte = source[at];
    if (byte == '\'') at = std::min(source.find('\'', at + 1), source.size() - 1);
    if (byte == '(') ++depth;
    if (byte == ')') --depth;
    if (depth > 0) continue;
    if (byte == ' ' && source.substr(at).starts_with(kAnd)) {
      parts.push_back(source.substr(begin, at - begin));
      begin = at + kAnd.size();
    }
    // A name that starts with "or" only costs the shortcut.
    const bool is_or = byte == 'o' && at > 0 && source.substr(at).starts_with("or") &&
                       !absl::ascii_isalnum(source[at - 1]) && source[at - 1] != '_';
    if (is_or || byte == ':') return {source};
  }
  parts.push_back(source.substr(begin));
  return parts;
}

std::vector<Condition> ConditionsIn(std::string_view source) {
  const std::vector<std::string_view> parts = PartsOf(source);
  std::vector<Condition> conditions(parts.size());
  for (size_t at = 0; at < parts.size(); ++at) conditions[at].source = parts[at];
  return conditions;
}

}  // namespace

// Most formulas begin with the engine or the vendor that they are about, so each condition is parsed only when reached.
struct Formula::State {
  std::string source;
  MadeOnDemand<std::vector<Condition>> split;

  const std::vector<Condition>& conditions() const {
    return split.Get([this] { return ConditionsIn(source); });
  }
};

Formula::Formula(std::string source, bool checks) : state_(std::make_shared<State>()) {
  if (checks) ParseFormula(source, true);
  state_->source = std::move(source);
}

Value Formula::Evaluate(Facts facts) const {
  const std::vector<Condition>& conditions = state_->conditions();
  if (conditions.size() == 1) return core::Evaluate(conditions.front().term(), facts);
  return ValueOf(Connect(conditions, Truth::kFalse, [&](const Condition& it) { return Test(it.term(), facts); }));
}

bool Formula::Holds(Facts facts) const {
  return std::ranges::all_of(state_->conditions(), [&](const Condition& it) { return core::Holds(it.term(), facts); });
}

}  // namespace inferdiag::core
