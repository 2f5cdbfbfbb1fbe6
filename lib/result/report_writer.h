#pragma once

#include <string>

#include "base/json_writer.h"
#include "result/report.h"

namespace inferdiag::core {

JsonOut MembersOf(const Report& report);

JsonOut WriteDifference(const Difference& difference);
JsonOut WriteFinding(const Finding& finding);
JsonOut WriteFacts(const NameMap<Fact>& facts);
JsonOut WriteFix(const Fix& fix);

// A top-level object: the versions that each one has, then `members`.
JsonOut Envelope(const std::string& knowledge_version, const JsonOut& members);

}  // namespace inferdiag::core
