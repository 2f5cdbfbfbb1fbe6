#pragma once

#include <string>

#include "render/output.h"
#include "result/result.h"

// How a result becomes output:
//
//                              +--> terminal/  text and summary
//   Result --> view/ --> View -+--> markdown/
//      |                       +--> html/
//      +--> result/fields.h --> JSON
//
// view/ chooses what to say, with the words in messages.json. Each back end lays that out and escapes it.
namespace inferdiag::core {

// Writes a result in the language that it was made in. The caller must already have masked it as `output` asks.
std::string Render(const Result& result, const Output& output);

// The same as Render() with the text format.
std::string ToText(const Result& result, TerminalOptions options);

}  // namespace inferdiag::core
