#include "log/events/event_assembler.h"

#include <algorithm>
#include <utility>
#include "base/limits.h"

namespace inferdiag::core {

bool EventAssembler::Sort(const Record& record, EventSink sink) {
  mention_ = IsMention(record);
  if (record.kind == Shape::Kind::kFence && mention_) {
    Flush(sink);
    return true;
  }
  if (OpenStreams::Entry* entry = StreamFor(record, sink)) {
    previous_stream_ = entry->key;
    entry->stream.Feed(record, mention_, sink);
    if (entry->stream.idle()) streams_.Remove(*entry);
    return true;
  }
  if (record.message.empty()) return true;
  previous_stream_.reset();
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
  streams_.ForEach([&](ProcessStream& stream) { stream.Close(sink); });
  streams_.Clear();
}

void EventAssembler::FlushFinished(EventSink sink) {
  streams_.ForEach([&](ProcessStream& stream) {
    if (!stream.awaits_exception()) stream.Close(sink);
  });
}

// "load_tensors: offloading 32 layers" is how llama.cpp logs, but "model_name: acme" is somebody's config.
static bool MayBeSetting(std::string_view line) {
  return line.find('_') < line.find(':') && std::ranges::count(line, ' ') <= 2;
}

bool EventAssembler::IsMention(const Record& record) {
  const Shape::Kind kind = record.kind;
  saw_log_ = saw_log_ || !record.time.empty();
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
    case Shape::Kind::kBareException:  // Or that are one word, such as "PyTorch".
      return false;
    case Shape::Kind::kPlain:
      if (record.fit != nullptr && !MayBeSetting(record.message)) {
        saw_log_ = true;
        saw_program_output_ = saw_program_output_ || (std::exchange(saw_native_line_, true));
      }
      return false;
    default:
      saw_log_ = true;
      return false;
  }
}

OpenStreams::Entry* EventAssembler::StreamFor(const Record& record, EventSink sink) {
  if (OpenStreams::Entry* own = streams_.Find(record.writer->stream_key)) return own;
  // A tag is often on the first line of a message only, so a line that lacks just that goes with the one before.
  const bool may_go_on = previous_stream_ && !record.has_header && record.kind != Shape::Kind::kTraceback &&
                         record.kind != Shape::Kind::kCrash && record.kind != Shape::Kind::kDumpedProcess;
  OpenStreams::Entry* previous = may_go_on ? streams_.Find(*previous_stream_) : nullptr;
  if (previous != nullptr && previous->name.starts_with(record.stream())) return previous;
  if (!ProcessStream::Opens(record)) return nullptr;

  if (streams_.size() >= limits::kProcesses) {
    OpenStreams::Entry& quietest = streams_.Quietest();
    quietest.stream.Close(sink);
    streams_.Remove(quietest);
  }
  return &streams_.Add(*record.writer);
}

}  // namespace inferdiag::core
