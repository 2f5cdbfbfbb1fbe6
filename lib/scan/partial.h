#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// A partial result: what one scanner has read, exported so that another scanner can merge it. It is not yet diagnosed.
struct Partial {
  std::vector<ScannedSource> sources;
  int64_t bytes = 0;
};

std::string WritePartial(std::span<const ScannedSource* const> sources, int64_t bytes, const Catalog& catalog);

// Throws if `json` was written with other knowledge, or holds something that no scan could have found.
Partial ReadPartial(std::string_view name, std::string_view json, const Catalog& catalog);

}  // namespace inferdiag::core
