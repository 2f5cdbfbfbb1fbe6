#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/limits.h"

namespace inferdiag::core {

struct Form;

// A line, or a part of one.
struct Line {
  enum class Part : uint8_t {
    kFirst,
    kRedrawn,   // After a carriage return, as a progress bar prints.
    kOverflow,  // After limits::kLineBytes without a break.
  };

  int64_t number = 0;  // From 1, by line feeds.
  std::string_view text;
  Form* form = nullptr;  // Once the text has been made plain.
  Part part = Part::kFirst;
  bool in_chunk = false;  // The text lasts as long as the chunk, and not only until the next line.
  bool may_go_on = true;  // Its line feed has not been seen.
};

// Cuts bytes into lines, for `sink(Line)`. Where the chunks end makes no difference to their numbers, parts and texts.
class LineSplitter {
 public:
  template <typename Sink>
  void Feed(std::string_view chunk, const Sink& sink) {
    const char* at = chunk.data();
    const char* const stop = at + chunk.size();
    const auto next = [&](char byte) {
      const void* const found = at == stop ? nullptr : std::memchr(at, byte, stop - at);
      return found == nullptr ? stop : static_cast<const char*>(found);
    };
    // Each is looked for again only when it has been passed.
    for (const char *line_feed = next('\n'), *carriage_return = next('\r'); at != stop;) {
      const char* const end = std::min(line_feed, carriage_return);
      const size_t room = limits::kLineBytes - held_.size();
      Line line{number_, {at, end}, nullptr, part_, held_.empty()};
      if (line.text.size() > room) {
        line.text = line.text.substr(0, room);
        part_ = Line::Part::kOverflow;
        saw_overflow_ = true;
        at += room;
      } else if (end == stop) {
        break;
      } else if (line_feed != stop && line_feed - end <= 1) {
        line.may_go_on = false;
        part_ = Line::Part::kFirst;
        ++number_;
        at = line_feed + 1;
        line_feed = next('\n');
      } else {
        part_ = Line::Part::kRedrawn;
        at = end + 1;
      }
      if (carriage_return < at) carriage_return = next('\r');
      if (!line.in_chunk) line.text = held_.append(line.text);
      // The nothing between CR and LF is no line.
      if (!line.text.empty() || line.part == Line::Part::kFirst) sink(line);
      if (!line.in_chunk) held_.clear();
    }
    held_.append(at, stop);
  }

  template <typename Sink>
  void Finish(const Sink& sink) {
    if (!held_.empty()) sink(Line{number_, held_, nullptr, part_});
    held_.clear();
  }

  void CountAfresh() { number_ = 1; }

  bool saw_overflow() const { return saw_overflow_; }

 private:
  std::string held_;
  int64_t number_ = 1;
  Line::Part part_ = Line::Part::kFirst;
  bool saw_overflow_ = false;
};

}  // namespace inferdiag::core
