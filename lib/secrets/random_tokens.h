#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>
#include <vector>

namespace inferdiag::core {

// Whether `text` has a run of at least `shortest` letters and digits with both in it, like a key, a hash or a request
// id.
bool HoldsLongId(std::string_view text, size_t shortest);

// Finds tokens that look generated, such as Zq7xW2pLk9vB. It does not return names such as
// Qwen2VLForConditionalGeneration, C++ symbols, hashes in a single case, or the parts of a file's path.
std::vector<std::string_view> FindRandomTokens(std::string_view text);
// The overload above treats any letters with enough vowels as a word. With a real dictionary, this one finds more.
std::vector<std::string_view> FindRandomTokens(std::string_view text,
                                               absl::FunctionRef<bool(std::string_view)> is_word);

}  // namespace inferdiag::core
