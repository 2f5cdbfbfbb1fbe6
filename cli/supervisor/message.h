#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace inferdiag::cli {

// Between the supervisor and its analyst. Both are this program, so a message's head crosses as it lies in memory.
struct Message {
  enum class Kind : std::int32_t {
    kOutput,     // To the analyst: `text` came on stream `number`.
    kSkipped,    // `number` lines of output were dropped here.
    kStopAsked,  // By signal `number`.
    kOomKills,
    kLook,     // `number` is the length of a stall in seconds, 0 in a pause, and -1 amid output.
    kEnded,    // With wait status `number`. The analyst sends it back when it has said all.
    kPrint,    // From the analyst: `text` is for standard error.
    kChecked,  // Preflight is done and has shown the ids in `text`. The launch is refused if `number` is 1.
  };

  struct Head {
    Kind kind;
    std::uint32_t size;
    std::int64_t number;
  };

  Kind kind;
  std::int64_t number = 0;
  std::string text;

  std::string Bytes() const {
    const Head head{kind, static_cast<std::uint32_t>(text.size()), number};
    std::string bytes(sizeof(head), '\0');
    std::memcpy(bytes.data(), &head, sizeof(head));
    return bytes += text;
  }
};

}  // namespace inferdiag::cli
