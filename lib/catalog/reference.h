#pragma once

#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "render/output.h"

// The `explain` and `rules list` commands.
namespace inferdiag::core {

// Takes a rule's id or a vendor's error code. For anything else, throws an error that suggests similar ids.
std::string Explain(const Catalog& catalog, std::string_view id_or_code, const Output& output);

std::string ListRules(const Catalog& catalog, const Output& output);

}  // namespace inferdiag::core
