#pragma once

#include <string>
#include <variant>

#include "base/json_writer.h"
#include "result/output.h"
#include "result/preflight_results.h"
#include "result/report.h"
#include "result/triage.h"

namespace inferdiag::core {

using Result = std::variant<Report, Preflight, Compatibility, Inventory, ModelSummary, Triage>;

// As the JSON's "kind". The view is of a string literal.
inline std::string_view KindOf(const Result& result) {
  return EnumNames("diagnosis", "preflight", "compat", "devices", "model", "triage").at(result.index());
}

JsonOut JsonOf(const Result& result);

// In the language that the result was made in. The caller has masked it as `output` asks.
std::string Render(const Result& result, const Output& output);

}  // namespace inferdiag::core
