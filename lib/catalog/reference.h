#pragma once

#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "result/output.h"

// The catalogue as a reference book.
namespace inferdiag::core {

// For a rule's id or a vendor's error code. Throws if it is neither, naming the nearest ids.
std::string Explain(const Catalog& catalog, std::string_view id_or_code, const Output& output);

std::string ListRules(const Catalog& catalog, const Output& output);

}  // namespace inferdiag::core
