#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace inferdiag::bench {

// Ids and prompts make a third of the lines unlike any before them.
enum class Chatter { kNumbersOnly, kWithIdsAndPrompts };

// The rule that names why the server in these logs died.
inline constexpr std::string_view kCause = "kv-cache-smaller-than-context";

// A made-up log of about `size` bytes, the same on each run, in pieces: servers with several log formats that start,
// work and fail the odd request, and then one that dies. Its ids, figures and times do not repeat.
void GenerateLog(size_t size, const std::function<void(std::string_view)>& take,
                 Chatter chatter = Chatter::kWithIdsAndPrompts);
std::string LogOf(size_t size, Chatter chatter = Chatter::kWithIdsAndPrompts);

}  // namespace inferdiag::bench
