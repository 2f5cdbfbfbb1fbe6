#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "log/events/event.h"

namespace inferdiag::core {

// Numbered lines in one piece of memory, for those that are often kept and seldom read.
class PackedLines {
 public:
  void Reserve(size_t lines, size_t bytes) { bytes_.reserve(lines * sizeof(Header) + bytes); }
  void Add(int64_t number, std::string_view text) {
    const Header header{number, text.size()};
    bytes_.append(reinterpret_cast<const char*>(&header), sizeof header).append(text);
    last_ = number;
  }
  void Clear() {
    bytes_.clear();
    last_ = 0;
  }

  // Zero if there is none.
  int64_t last_number() const { return last_; }

  std::vector<EventLine> Unpacked() const {
    std::vector<EventLine> lines;
    for (size_t at = 0; at < bytes_.size();) {
      const auto header = hashing::Load<Header>(&bytes_[at]);
      lines.push_back({header.number, bytes_.substr(at + sizeof header, header.size)});
      at += sizeof header + header.size;
    }
    return lines;
  }

 private:
  struct Header {
    int64_t number;
    size_t size;
  };

  std::string bytes_;
  int64_t last_ = 0;
};

}  // namespace inferdiag::core
