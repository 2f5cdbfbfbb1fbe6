#pragma once

#include <string_view>
#include <vector>

#include "redact/engine_words.h"
#include "redact/sensitive.h"

namespace inferdiag::core {

// Finds the parts of a log's lines that are not known to be an engine's own words. No list of names can say where a
// prompt or a model's answer will be printed, so this goes the other way: it keeps what it recognises.
//
//   ValueError: Invalid tool call for layer_0: arguments='book a table for Ann', retries=3
//   \_ code _/  \__ engine's words __/ \ code /           \___ free text ____/
//
// A line is cut into clauses at punctuation. A clause is the engine's if its plain words are in EngineWords and enough
// of them follow each other as they do there. Numbers, paths and names in code are kept. From a clause that is not the
// engine's, everything is hidden up to the end of its line, or of the quotes that it is in.
enum class Passage {
  kEvidence,  // An error, which is an engine's words for the most part.
  kNearby,    // Lines that are shown only for being near. Any of them may be the middle of a prompt.
  kLaunch,    // A command or a setting, in which only a quoted sentence is anybody's.
};

// Bytes `matched_begin` to `matched_end` are what a rule matched, if one did.
std::vector<Sensitive> FindFreeText(std::string_view text, Passage passage, const EngineWords& words,
                                    size_t matched_begin = 0, size_t matched_end = 0);

}  // namespace inferdiag::core
