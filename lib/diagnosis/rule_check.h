#pragma once

#include <string>

#include "catalog/catalog_builder.h"
#include "render/output.h"

namespace inferdiag::core {

// The `rules check` command, for the files that were added to `builder`. Runs every example with all rules loaded, and
// checks the names of facts. Throws an error that lists each wrong example and each unknown fact. Otherwise returns a
// summary, with a warning for each pattern that no example exercises.
std::string CheckExamples(const CatalogBuilder& builder, Format format);

}  // namespace inferdiag::core
