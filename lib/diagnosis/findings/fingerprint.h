#pragma once

#include <string>

#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// A hash that is equal for the same failure in different logs. The first two lines have one fingerprint, and the third
// has another:
//
//   (Worker_TP0 pid=71) ValueError: block 12 of /data/a/model.bin is damaged
//   (Worker_TP3 pid=90) ValueError: block 857 of /mnt/b/model.bin is damaged
//   (Worker_TP0 pid=71) ValueError: block 12 of /data/a/model.bin is missing
//
// `captures` is CapturesOf(candidate).
std::string FingerprintOf(const Candidate& candidate, const Captures& captures);

}  // namespace inferdiag::core
