#pragma once

#include <stdexcept>
#include <string>

namespace inferdiag::core {

// Something is wrong with what the caller gave us. The message names the place and the cause. The C ABI turns this
// exception into a value.
class Error : public std::runtime_error {
 public:
  enum class Kind { kInvalidArgument, kIo, kBadInput, kBadRules, kNotFound };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace inferdiag::core
