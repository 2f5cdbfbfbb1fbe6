#include "log/event_assembler.h"

#include <algorithm>

#include "base/limits.h"

namespace inferdiag::core {

bool EventAssembler::Sort(const Record& record, EventSink sink) {
  mention_ = IsMention(record);
  if (record.kind() == Shape::Kind::kFence && mention_) {
    Flush(sink);
    return true;
  }
  const auto stream = streams_.empty() && !ProcessStream::Opens(record) ? streams_.end() : StreamFor(record, sink);
  if (stream != streams_.end()) {
    if (previous_stream_ != stream->first) previous_stream_ = stream->first;
    stream->second.Feed(record, mention_, sink);
    if (stream->second.idle()) streams_.erase(stream);
    return true;
  }
  if (record.message.empty()) return true;
  previous_stream_.clear();
  if (record.ImpliedLevel() < Level::kError) return false;
  sink(EventOfLoneLine(record));
  return true;
}

const Event& EventAssembler::EventOfLoneLine(const Record& record) {
  ProcessStream::Describe(record, mention_, single_line_);
  single_line_.loose = is_post_ && !fenced_ && !record.tagged && record.fit == nullptr;
  return single_line_;
}

void EventAssembler::Flush(EventSink sink) {
  for (auto& [name, stream] : streams_) stream.Close(sink);
  streams_.clear();
}

void EventAssembler::FlushFinished(EventSink sink) {
  for (auto& [name, stream] : streams_) {
    if (!stream.awaits_exception()) stream.Close(sink);
  }
}

bool EventAssembler::IsMention(const Record& record) {
  const Shape::Kind kind = record.kind();
  if (record.tagged || ProcessStream::Opens(record)) {
    saw_log_ = saw_program_output_ = true;
    return kind == Shape::Kind::kCode;
  }
  // Once a program has spoken, Markdown and the first person may be its model's output.
  if (!saw_program_output_ && (kind == Shape::Kind::kFence || kind == Shape::Kind::kProse)) is_post_ = true;
  switch (kind) {
    case Shape::Kind::kFence:
      fenced_ = !fenced_;
      return true;
    case Shape::Kind::kProse:
      return !fenced_;
    case Shape::Kind::kCode:
      return true;
    case Shape::Kind::kRemark:
      return is_post_ && !fenced_;
    case Shape::Kind::kListing:  // Any text has lines that begin with a number.
    case Shape::Kind::kFiller:
      return false;
    default:
      saw_log_ = saw_log_ || record.fit != nullptr;
      return false;
  }
}

NameMap<ProcessStream>::iterator EventAssembler::StreamFor(const Record& record, EventSink sink) {
  const auto own = streams_.find(record.stream());
  // A tag is often on the first line of a message only, so a line that lacks just that goes with the one before.
  const bool may_go_on = !record.has_header && record.kind() != Shape::Kind::kTraceback &&
                         record.kind() != Shape::Kind::kCrash && record.kind() != Shape::Kind::kDumpedProcess &&
                         previous_stream_.starts_with(record.stream());
  if (own != streams_.end()) return own;
  if (const auto previous = may_go_on ? streams_.find(previous_stream_) : streams_.end(); previous != streams_.end()) {
    return previous;
  }
  if (!ProcessStream::Opens(record)) return streams_.end();

  if (streams_.size() >= limits::kProcesses) {
    const auto quietest =
        std::ranges::min_element(streams_, {}, [](const auto& entry) { return entry.second.last_position(); });
    quietest->second.Close(sink);
    streams_.erase(quietest);
  }
  return streams_.try_emplace(record.stream()).first;
}

}  // namespace inferdiag::core
