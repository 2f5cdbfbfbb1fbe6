#pragma once

#include <string>

#include "base/json/json_writer.h"
#include "result/report.h"

// Parts of the JSON output. JsonOf() in result.h writes a whole result.
namespace inferdiag::core {

// A diagnosis without the keys that every kind of result has.
JsonOut MembersOf(const Report& report);

JsonOut WriteFix(const Fix& fix);

// A top-level object that is not a result: "schema_version", "knowledge_version", and then `members`.
JsonOut Envelope(const std::string& knowledge_version, const JsonOut& members);

}  // namespace inferdiag::core
