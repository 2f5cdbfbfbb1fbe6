#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// What one scanner has read, on its way to another. Nothing in it has been judged yet.
struct Partial {
  std::vector<ScannedSource> sources;
  int64_t bytes = 0;
};

std::string WritePartial(std::span<const ScannedSource* const> sources, int64_t bytes, const Catalog& catalog);

// Throws unless `json` was written with the same knowledge, and holds all that the judging takes for granted.
Partial ReadPartial(std::string_view name, std::string_view json, const Catalog& catalog);

}  // namespace inferdiag::core
