#pragma once

#include "log/dialect.h"
#include "log/forms.h"

namespace inferdiag::core {

// Peels a line of a new form once and for all. False if that takes more than a layout can hold.
bool LayOut(std::string_view line, LineForm& form, const Dialect& dialect, Forms& forms);

}  // namespace inferdiag::core
