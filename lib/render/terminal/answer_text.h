#pragma once

// What was declared here has moved to these headers.
#include "render/describe.h"
#include "render/render.h"
