#pragma once

#include <string>
#include <string_view>

#include "diagnosis/ranking/candidate.h"
#include "result/report.h"

namespace inferdiag::core {

// Writes suspects up as findings.
class FindingWriter {
 public:
  FindingWriter(const RuleSet& rules, Language language) : rules_(rules), language_(language) {}

  Finding Write(const Candidate& candidate, Severity severity) const;
  // For what the library itself has to say about the input.
  Finding WriteNotice(std::string_view id, Severity severity, Captures captures = {}) const;
  // As a note on a finding: "survived: ...".
  Finding WriteExcused(const Candidate& candidate, std::string_view notice_id) const;

 private:
  const RuleSet& rules_;
  Language language_;
};

// What the suspect's own patterns and its rule's details captured.
Captures CapturesOf(const Candidate& candidate);

Evidence EvidenceOf(const std::string& file, const EventLine& line, size_t match_begin = 0, size_t match_end = 0);
// With all its text made valid UTF-8.
ProcessId Presentable(ProcessId process_id);

}  // namespace inferdiag::core
