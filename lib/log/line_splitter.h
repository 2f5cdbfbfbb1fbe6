#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace inferdiag::core {

struct Form;

// A line, or a part of one.
struct Line {
  enum class Part {
    kFirst,
    kRedrawn,   // After a carriage return, as a progress bar prints.
    kOverflow,  // After limits::kLineBytes without a break.
  };

  int64_t number = 0;  // From 1, by line feeds.
  Part part = Part::kFirst;
  std::string_view text;
  Form* form = nullptr;  // Once the text has been made plain.
};

using LineSink = absl::FunctionRef<void(const Line&)>;

// Cuts bytes into lines. Where the chunks end makes no difference.
class LineSplitter {
 public:
  void Feed(std::string_view chunk, LineSink sink);
  void Finish(LineSink sink);
  void CountAfresh() { number_ = 1; }

  bool saw_overflow() const { return saw_overflow_; }

 private:
  void Emit(std::string_view ending, LineSink sink);

  std::string held_;
  int64_t number_ = 1;
  Line::Part part_ = Line::Part::kFirst;
  bool saw_overflow_ = false;
};

}  // namespace inferdiag::core
