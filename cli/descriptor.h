#pragma once

#include <sys/types.h>
#include <string_view>
#include <utility>

namespace inferdiag::cli {

// Owns a file descriptor, or none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  void Close() { *this = Descriptor(); }

 private:
  int number_ = -1;
};

// The two ends of a pipe or a socket pair. Both are closed on exec. The functions throw on failure.
struct Ends {
  Descriptor ours;  // Non-blocking.
  Descriptor theirs;
};
Ends OpenPipe();
Ends OpenSocketPair();

// The file size limit (ulimit -f). Writing past it would kill this process with SIGXFSZ.
off_t LargestFile();

// Blocks until all the bytes are written. Returns false on an error, such as a closed pipe.
bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace inferdiag::cli
