#pragma once

// The old name of messages.h.
#include "render/phrases.h"
