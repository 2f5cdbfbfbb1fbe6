#include "log/line_splitter.h"

#include "base/limits.h"

namespace inferdiag::core {

void LineSplitter::Feed(std::string_view chunk, LineSink sink) {
  // Each is looked for again only when it has been passed.
  size_t line_feed = chunk.find('\n');
  size_t carriage_return = chunk.find('\r');
  const auto advance = [&](size_t& place, char byte, size_t used) {
    if (place != std::string_view::npos) place = used > place ? chunk.find(byte) : place - used;
  };
  while (!chunk.empty()) {
    const size_t room = limits::kLineBytes - held_.size();
    const size_t end = std::min(line_feed, carriage_return);
    if (end == std::string_view::npos && chunk.size() <= room) break;

    size_t used = room;
    if (end > room) {
      Emit(chunk.substr(0, room), sink);
      part_ = Line::Part::kOverflow;
      saw_overflow_ = true;
    } else {
      Emit(chunk.substr(0, end), sink);
      part_ = end == line_feed ? Line::Part::kFirst : Line::Part::kRedrawn;
      number_ += end == line_feed ? 1 : 0;
      used = end + 1;
    }
    chunk.remove_prefix(used);
    advance(line_feed, '\n', used);
    advance(carriage_return, '\r', used);
  }
  held_ += chunk;
}

void LineSplitter::Finish(LineSink sink) {
  if (!held_.empty()) Emit("", sink);
}

void LineSplitter::Emit(std::string_view ending, LineSink sink) {
  const std::string_view text = held_.empty() ? ending : held_.append(ending);
  // The nothing between CR and LF is no line.
  if (!text.empty() || part_ == Line::Part::kFirst) sink({number_, part_, text});
  held_.clear();
}

}  // namespace inferdiag::core
