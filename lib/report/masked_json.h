#pragma once

#include "base/json_writer.h"

namespace inferdiag::core {

// A result's JSON with what is sensitive hidden. Masking the JSON, and not the model, covers each field that is added.
JsonOut Masked(JsonOut result);

}  // namespace inferdiag::core
