// A constraint's formula. Apart from the rules, since no catalog has to be built for it.

#include "expr/formula.h"

#include <stdexcept>

#include "support.h"

namespace inferdiag::fuzz {
namespace {

// The formula chooses its facts' values by how it spells them.
const core::Value& FactNamed(const core::FactName& name) {
  static const std::array values = {core::Value(),
                                    core::Value::Hidden(),
                                    core::Value(true),
                                    core::Value(0.0),
                                    core::Value(-1.0),
                                    core::Value(40.0),
                                    core::Value(1e300),
                                    core::Value(std::string("-9223372036854775808")),
                                    core::Value(std::string("0.10.1rc1")),
                                    core::Value(std::string("a, b,,3")),
                                    core::Value(std::string())};
  return values.at(std::hash<std::string_view>()(name.text()) % values.size());
}

}  // namespace

void Try(std::string_view input) {
  std::optional<core::Formula> formula;
  try {
    formula.emplace(std::string(input), true);
  } catch (const std::invalid_argument&) {
    return;
  }
  const core::Value value = formula->Evaluate(FactNamed);
  Require(value.Text().has_value() == value.known(), "what is known can be shown");
  Require(formula->Holds(FactNamed) == (value.Truth() == true), "the short way agrees with the long one");
}

}  // namespace inferdiag::fuzz
