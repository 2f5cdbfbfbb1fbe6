#pragma once

#include <string>
#include <vector>

#include "catalog/knowledge.h"

namespace inferdiag::core {

// Each message names the file, the entry and the fact.
struct FactProblems {
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

// Finds the names in a site's formulas, conditions and texts that stand for no fact. Such a name never has a value, so
// its rule or constraint would silently never hold:
//
//   "if": "heads % tensor_paralel != 0"
//   site.json: constraints[acme-heads]: unknown fact "tensor_paralel"; did you mean "tensor_parallel"?
//
// A fact is known if it is under "fact_declarations", or if any entry defines it.
FactProblems CheckFactNames(const Knowledge& knowledge);

}  // namespace inferdiag::core
