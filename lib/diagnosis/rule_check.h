#pragma once

#include <string>

#include "catalog/catalog_builder.h"
#include "result/output.h"

namespace inferdiag::core {

// Diagnoses the examples of every rule that was added to `builder`, with all the other rules loaded, and says how many
// there were. Throws an error that lists each example that comes out wrong.
std::string CheckExamples(const CatalogBuilder& builder, Format format);

}  // namespace inferdiag::core
