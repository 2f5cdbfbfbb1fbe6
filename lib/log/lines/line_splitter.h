#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "match/simd.h"

namespace inferdiag::core {

struct LineForm;

// A line, or a part of one.
struct Line {
  enum class Part : uint8_t {
    kFirst,
    kRedrawn,   // After a carriage return, as a progress bar prints.
    kOverflow,  // After limits::kLineBytes without a break.
  };

  enum class End : uint8_t {
    kLineFeed,
    kReturn,
    kNone,  // It was cut, or the input stopped.
  };

  int64_t number = 0;  // From 1, by line feeds.
  std::string_view text;
  LineForm* form = nullptr;
  Part part = Part::kFirst;
  bool lasts = false;  // The text lasts as long as the chunk, and not only until the next line.
  End end = End::kNone;
  bool is_echo = false;

  bool IsWhole() const { return part == Part::kFirst && end == End::kLineFeed; }
};

// Cuts bytes into lines, for `sink(Line)`. Where the chunks end makes no difference to their numbers, parts and texts.
class LineSplitter {
 public:
  template <typename Sink>
  void Feed(std::string_view chunk, const Sink& sink) {
    constexpr size_t kBlockBytes = 2 * limits::kKiB;
    std::array<uint16_t, kBlockBytes + kSpareOffsets> offsets;
    size_t begin = 0;
    size_t longest_whole = LongestWhole();
    for (size_t block = 0; block < chunk.size(); block += kBlockBytes) {
      for (const uint16_t offset :
           std::span(offsets).first(FindBreaks(chunk.substr(block, kBlockBytes), offsets.data()))) {
        const size_t end = block + offset;
        if (chunk[end] == '\n' && end - begin - 1 < longest_whole) [[likely]] {
          sink(Line{
              number_++, {chunk.data() + begin, end - begin}, nullptr, Line::Part::kFirst, true, Line::End::kLineFeed});
          begin = end + 1;
        } else if (end >= begin) {
          const bool crlf = chunk.substr(end).starts_with("\r\n");
          EndPart({chunk.data() + begin, end - begin}, crlf || chunk[end] == '\n', sink);
          begin = end + (crlf ? 2 : 1);
          longest_whole = LongestWhole();
        }
      }
    }
    held_ += WithoutOverflow(chunk.substr(begin), sink);
  }

  template <typename Sink>
  void Finish(const Sink& sink) {
    if (!held_.empty()) Pass("", Line::End::kNone, sink);
  }

  void CountAfresh() { number_ = 1; }
  void Skip(int64_t lines) { number_ += lines; }

  bool saw_overflow() const { return saw_overflow_; }

 private:
  // Of the next line, if it is to be passed on as it stands.
  size_t LongestWhole() const { return held_.empty() && part_ == Line::Part::kFirst ? limits::kLineBytes : 0; }

  template <typename Sink>
  void EndPart(std::string_view text, bool ends_line, const Sink& sink) {
    Pass(WithoutOverflow(text, sink), ends_line ? Line::End::kLineFeed : Line::End::kReturn, sink);
    number_ += ends_line ? 1 : 0;
    part_ = ends_line ? Line::Part::kFirst : Line::Part::kRedrawn;
  }

  // Passes on all that is over the limit.
  template <typename Sink>
  std::string_view WithoutOverflow(std::string_view text, const Sink& sink) {
    while (held_.size() + text.size() > limits::kLineBytes) {
      const size_t room = limits::kLineBytes - held_.size();
      Pass(text.substr(0, room), Line::End::kNone, sink);
      text.remove_prefix(room);
      part_ = Line::Part::kOverflow;
      saw_overflow_ = true;
    }
    return text;
  }

  // With what is held before it.
  template <typename Sink>
  void Pass(std::string_view text, Line::End end, const Sink& sink) {
    const bool lasts = held_.empty();
    if (!lasts) text = held_.append(text);
    // The nothing between CR and LF is no line.
    if (!text.empty() || part_ == Line::Part::kFirst) sink(Line{number_, text, nullptr, part_, lasts, end});
    held_.clear();
  }

  std::string held_;
  int64_t number_ = 1;
  Line::Part part_ = Line::Part::kFirst;
  bool saw_overflow_ = false;
};

}  // namespace inferdiag::core
