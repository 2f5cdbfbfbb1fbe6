#pragma once

#include <string_view>
#include <vector>

#include "mask/engine_words.h"
#include "mask/sensitive.h"

namespace inferdiag::core {

// Finds free text in log lines: a prompt, a model's answer, or anything else that the engine did not write itself. Such
// text can be printed anywhere, so this module keeps the text that it recognises and masks the rest.
//
//   ValueError: Invalid tool call for layer_0: arguments='book a table for Ann', retries=3
//   \_ code _/  \__ engine's words _/ \ code /            \___ free text ____/
//
// A line is split into clauses at punctuation. A clause is kept if its plain words are in EngineWords, and enough pairs
// of adjacent words are there too. Numbers, paths and names in code are not plain words, and never fail this test. When
// a clause fails, the text from there to the end of the line, or to the closing quote, is masked. Hashes and lists of
// token ids are masked wherever they are.
//
// TextKind says where the text comes from, which sets how strict the test is.
enum class TextKind {
  kEvidence,  // An error message, which the engine mostly wrote itself.
  kContext,   // Lines that are shown as context. Any of them may be in the middle of a prompt.
  kLaunch,    // A command or a setting. Only a quoted sentence in it can be free text.
};

// If a rule matched the text, `matched_begin` and `matched_end` give the bytes that it matched.
std::vector<Sensitive> FindFreeText(std::string_view text, TextKind kind, const EngineWords& words,
                                    size_t matched_begin = 0, size_t matched_end = 0);

}  // namespace inferdiag::core
