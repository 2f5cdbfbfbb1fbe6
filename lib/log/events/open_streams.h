#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "log/events/process_stream.h"
#include "log/parse/writer.h"

namespace inferdiag::core {

// The streams that are in the middle of an event, in order of name. Those that have ended lend their memory to the
// next.
class OpenStreams {
 public:
  struct Entry {
    uint64_t key = 0;
    std::string name;
    ProcessStream stream;
  };

  // Null if there is none. Like the others' results, it lasts until the next Add().
  Entry* Find(uint64_t key) {
    const auto found = std::ranges::find(open_, key, &Place::key);
    return found == open_.end() ? nullptr : &entries_[found->index];
  }

  Entry& Add(const Writer& writer) {
    if (free_.empty()) {
      free_.push_back(entries_.size());
      entries_.emplace_back();
    }
    const Place place{writer.stream_key, free_.back()};
    free_.pop_back();
    Entry& entry = entries_[place.index];
    entry.key = place.key;
    entry.name = writer.stream;
    entry.stream.Reset();
    const auto name_of = [this](const Place& it) -> const std::string& { return entries_[it.index].name; };
    open_.insert(std::ranges::lower_bound(open_, entry.name, {}, name_of), place);
    return entry;
  }

  void Remove(const Entry& entry) {
    const auto place = std::ranges::find(open_, entry.key, &Place::key);
    free_.push_back(place->index);
    open_.erase(place);
  }

  void Clear() {
    for (const Place& place : open_) free_.push_back(place.index);
    open_.clear();
  }

  template <typename Visit>
  void ForEach(const Visit& visit) {
    for (const Place& place : open_) visit(entries_[place.index].stream);
  }

  Entry& Quietest() {
    const auto last_position = [this](const Place& it) { return entries_[it.index].stream.last_position(); };
    return entries_[std::ranges::min(open_, {}, last_position).index];
  }

  size_t size() const { return open_.size(); }

 private:
  struct Place {
    uint64_t key;
    size_t index;
  };

  std::vector<Entry> entries_;
  std::vector<Place> open_;
  std::vector<size_t> free_;
};

}  // namespace inferdiag::core
