#include "log/events/event_assembler.h"

#include <algorithm>
#include <utility>
#include "base/limits.h"

namespace inferdiag::core {

bool EventAssembler::Feed(const Record& record, EventSink sink) {
  mention_ = IsMention(record);
  if (record.kind == LineKind::kFence && mention_) {
    Flush(sink);
    return true;
  }
  if (OpenStream* open = StreamFor(record, sink)) {
    previous_stream_ = open->key;
    open->stream.Feed(record, mention_, sink);
    if (open->stream.idle()) streams_.erase(*previous_stream_);
    return true;
  }
  if (record.message.empty()) return true;
  previous_stream_.reset();
  if (record.ImpliedLevel() < Level::kError) return false;
  sink(EventOfLoneRecord(record));
  return true;
}

const Event& EventAssembler::EventOfLoneRecord(const Record& record) {
  ProcessStream::Describe(record, mention_, lone_event_);
  lone_event_.outside_code_block = is_post_ && !fenced_ && !record.tagged && record.kind_rule == nullptr;
  return lone_event_;
}

void EventAssembler::Flush(EventSink sink) {
  for (OpenStream* open : StreamsByName()) open->stream.Close(sink);
  streams_.clear();
}

void EventAssembler::FlushFinished(EventSink sink) {
  for (OpenStream* open : StreamsByName()) {
    if (!open->stream.awaits_exception()) open->stream.Close(sink);
  }
}

// "load_tensors: offloading 32 layers" is how llama.cpp logs, but "model_name: acme" is somebody's config.
static bool MayBeSetting(std::string_view line) {
  return line.find('_') < line.find(':') && std::ranges::count(line, ' ') <= 2;
}

bool EventAssembler::IsMention(const Record& record) {
  const LineKind kind = record.kind;
  saw_log_ = saw_log_ || !record.time.empty();
  if (record.tagged || ProcessStream::Opens(record)) {
    saw_log_ = saw_program_output_ = true;
    return kind == LineKind::kCode;
  }
  // Once a program has printed something, Markdown and sentences with "I" may be the output of its model.
  if (!saw_program_output_ && (kind == LineKind::kFence || kind == LineKind::kProse)) is_post_ = true;
  switch (kind) {
    case LineKind::kFence:
      fenced_ = !fenced_;
      return true;
    case LineKind::kProse:
      return !fenced_;
    case LineKind::kCode:
      return true;
    case LineKind::kRemark:
      return is_post_ && !fenced_;
    case LineKind::kListing:  // Any text has lines that begin with a number.
    case LineKind::kFiller:
    case LineKind::kBareException:  // Any text has lines that are one word, such as "PyTorch".
      return false;
    case LineKind::kPlain:
      if (record.kind_rule != nullptr && !MayBeSetting(record.message)) {
        saw_log_ = true;
        saw_program_output_ = saw_program_output_ || (std::exchange(saw_native_line_, true));
      }
      return false;
    default:
      saw_log_ = true;
      return false;
  }
}

EventAssembler::OpenStream* EventAssembler::StreamFor(const Record& record, EventSink sink) {
  const ProcessTags& process = *record.process;
  if (OpenStream* own = Find(process.stream_key)) return own;

  // A tag is often on the first line of a message only, so a line that lacks just that tag goes with the line before.
  const bool may_go_on = previous_stream_ && !record.has_header && record.kind != LineKind::kTraceback &&
                         record.kind != LineKind::kCrash && record.kind != LineKind::kDumpedProcess;
  OpenStream* previous = may_go_on ? Find(*previous_stream_) : nullptr;
  if (previous != nullptr && previous->name.starts_with(process.stream)) return previous;

  if (!ProcessStream::Opens(record)) return nullptr;
  if (streams_.size() >= limits::kProcesses) {
    const auto quietest = std::min_element(streams_.begin(), streams_.end(), [](const auto& one, const auto& other) {
      return one.second.stream.last_position() < other.second.stream.last_position();
    });
    quietest->second.stream.Close(sink);
    streams_.erase(quietest);
  }
  return &(streams_[process.stream_key] = {process.stream_key, process.stream});
}

EventAssembler::OpenStream* EventAssembler::Find(uint64_t key) {
  const auto found = streams_.empty() ? streams_.end() : streams_.find(key);
  return found == streams_.end() ? nullptr : &found->second;
}

// The table's own order differs between processes, and reports must not.
std::vector<EventAssembler::OpenStream*> EventAssembler::StreamsByName() {
  std::vector<OpenStream*> all;
  for (auto& [key, open] : streams_) all.push_back(&open);
  std::ranges::sort(all, {}, &OpenStream::name);
  return all;
}

}  // namespace inferdiag::core
