#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>
#include <vector>

namespace inferdiag::core {

// Letters and digits that spell nothing, in any case: a key, a hash or a request's id.
bool HoldsLongId(std::string_view text, size_t shortest);

// Tokens such as Zq7xW2pLk9vB, which a generator of keys makes and a programmer does not. Names such as
// Qwen2VLForConditionalGeneration, C++ symbols, hashes in one case, and the parts of a file's path are not among them.
std::vector<std::string_view> FindRandomTokens(std::string_view text);
// That takes whatever can be pronounced for a word. With a vocabulary, it finds more.
std::vector<std::string_view> FindRandomTokens(std::string_view text,
                                               absl::FunctionRef<bool(std::string_view)> is_word);

}  // namespace inferdiag::core
