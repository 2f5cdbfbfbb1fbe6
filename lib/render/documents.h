#pragma once

#include "render/document.h"
#include "result/preflight_results.h"
#include "result/triage.h"

namespace inferdiag::core::sharing {

// Each in its result's language, and with no footer.
Document DocumentOf(const Report& report);
Document DocumentOf(const Preflight& preflight);
Document DocumentOf(const Triage& triage);
Document DocumentOf(const Compatibility& compatibility);
Document DocumentOf(const Inventory& inventory);
Document DocumentOf(const ModelSummary& model);

}  // namespace inferdiag::core::sharing
