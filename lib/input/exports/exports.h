#pragma once

#include <string_view>

#include "input/exports/extracted_log.h"
#include "input/line_preview.h"

// The forms in which a log is saved inside something else. For each, one function tells from a line that it may begin
// there, and another takes the log out of a whole file. Text round the export, and one that holds no log, stay as they
// are.
namespace inferdiag::core {

// JSON documents, one or many: a log service's answer, a notebook, an API's error.
bool MayBeginJson(std::string_view line);
ExtractedLog LogInJson(std::string_view file, const LinePreviewer& preview);

// A table with a header, and commas, semicolons or tabs between its cells.
bool IsTableHeader(std::string_view line, const MemberNames& names);
ExtractedLog LogInTable(std::string_view file, const LinePreviewer& preview);

bool BeginsWebPage(std::string_view line);
ExtractedLog LogInWebPage(std::string_view file);

// A log in one string with \n for its line feeds, as Python prints one.
bool IsEscapedLog(std::string_view line, const LinePreviewer& preview);
ExtractedLog LogInEscapedStrings(std::string_view file, const LinePreviewer& preview);

}  // namespace inferdiag::core
