#pragma once

#include "base/json_writer.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

JsonOut MembersOf(const Preflight& preflight);
JsonOut MembersOf(const Compatibility& compatibility);
JsonOut MembersOf(const Inventory& inventory);
JsonOut MembersOf(const ModelSummary& model);

}  // namespace inferdiag::core
