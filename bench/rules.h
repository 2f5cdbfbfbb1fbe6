#pragma once

#include <string>

#include "inferdiag/inferdiag.hpp"

namespace inferdiag::bench {

// Some 400 phrases that follow "Error: " in the rules' examples, a line each: what one would give grep.
std::string ErrorPhrases();

// The built-in rules, and made-up ones in the same vocabulary to make `times` as many patterns.
Catalog CatalogOfMoreRules(int times);

}  // namespace inferdiag::bench
