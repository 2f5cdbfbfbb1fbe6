#pragma once

#include "commands.h"
#include "supervisor/channel.h"

namespace inferdiag::cli {

// The part of `run` that uses the library. It runs preflight, and then diagnoses the output that the supervisor sends
// until the engine ends. It has its own process, so that the engine is not affected if it is slow or crashes.
void RunDiagnosisWorker(const Arguments& arguments, Channel& supervisor);

}  // namespace inferdiag::cli
