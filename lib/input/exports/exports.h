#pragma once

#include <string_view>

#include "input/exports/extracted_log.h"
#include "input/line_preview.h"

// An export is a file that has a log inside it, such as a download from a log service:
//
//   {"data": [{"timestamp": "09:20:30", "pod": "llm-0", "message": "KeyError: 'x'"}]}
//
//   Time,Pod,Message
//   09:20:30,llm-0,KeyError: 'x'
//
// Both give the log line "KeyError: 'x'", with its time and its pod. Each format has two functions: one tests whether a
// line could be the start of the export, and one extracts the log from the whole file. Text before or after the export
// is kept unchanged, and so is an export that contains no log.
namespace inferdiag::core {

// One or more JSON documents: a log service's response, a notebook, or an API's error.
bool MayBeginJson(std::string_view line);
ExtractedLog LogInJson(std::string_view file, const LinePreviewer& preview);

// A table with a header row. Cells are separated by commas, semicolons or tabs.
bool IsTableHeader(std::string_view line, const MemberNames& names);
ExtractedLog LogInTable(std::string_view file, const LinePreviewer& preview);

// A page that a browser saved, as HTML or MHTML.
bool BeginsWebPage(std::string_view line);
ExtractedLog LogInWebPage(std::string_view file);

// A log printed as one string with \n for its line feeds, such as Python's b'INFO started\nKeyError: 1\n'.
bool IsEscapedLog(std::string_view line, const LinePreviewer& preview);
ExtractedLog LogInEscapedStrings(std::string_view file, const LinePreviewer& preview);

}  // namespace inferdiag::core
