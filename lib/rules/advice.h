#pragma once

#include <optional>

#include "result/report.h"
#include "rules/rule.h"
#include "rules/text_template.h"

namespace inferdiag::core {

// The advice with its values filled in, whatever its conditions. Nothing if its text lacks a value.
std::optional<Fix> FixOf(const Advice& advice, Language language, Lookup lookup);

// `particulars` tell one failure from another that has the same rule, and hold nothing else: see Gist().
std::string Fingerprint(std::string_view id, std::string_view particulars);

}  // namespace inferdiag::core
