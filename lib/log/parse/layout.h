#pragma once

#include "log/parse/forms.h"
#include "log/parse/log_formats.h"

namespace inferdiag::core {

// Peels a line of a new form once and for all. False if that takes more than a layout can hold.
bool LayOut(std::string_view line, LineForm& form, const LogFormats& formats, Forms& forms);

}  // namespace inferdiag::core
