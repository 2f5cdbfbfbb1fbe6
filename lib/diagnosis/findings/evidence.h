#pragma once

#include <string>
#include <vector>

#include "diagnosis/ranking/candidate.h"
#include "result/report.h"

// What a finding takes from the log: values for the texts of its rule, and whole lines.
namespace inferdiag::core {

// The values that a rule's texts can use: the captures of its pattern, conditions and details, {error} and {raised_in}.
Captures CapturesOf(const Candidate& candidate);
// The whole error message, of which {error} is the start.
std::string ErrorTextOf(const Candidate& candidate);
// A headline such as "AssertionError" says nothing without the line after it.
bool HeadlineNeedsNextLine(const Event& event);
// The frame without the statement that follows its file and function.
std::string_view PlaceOf(const Frame& frame);

// One line of a log, as a report quotes it: valid UTF-8, and of limited length.
Evidence EvidenceOf(const std::string& file, const EventLine& line, size_t match_begin = 0, size_t match_end = 0);
// The lines that support a candidate. The line that its rule matched comes first.
std::vector<Evidence> AllEvidence(const Candidate& candidate);
// A title or a fix may quote a line that is not in the evidence yet. This adds the line, which also tells the masker
// that the quoted words came from the log.
void AddQuotedLines(const Candidate& candidate, Finding& finding);
// The line of `evidence`, and the lines before and after it that the scan kept.
std::vector<ContextLine> ContextOf(const ErrorGroup& error_group, const Evidence& evidence);

ProcessId WithValidUtf8(ProcessId process_id);

}  // namespace inferdiag::core
