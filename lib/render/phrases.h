#pragma once

#include "render/messages.h"

// The old name of messages.h.
namespace inferdiag::core {
namespace phrases = messages;
}  // namespace inferdiag::core
