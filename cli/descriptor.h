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

// Neither end of these is inherited by a program that is run. Both throw if the system refuses.
struct Ends {
  Descriptor ours;  // Does not block.
  Descriptor theirs;
};
Ends OpenPipe();
Ends OpenSocketPair();

// The size past which a write would end this process with SIGXFSZ.
off_t LargestFile();

// Waits for as long as it takes. False if the reader has gone.
bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace inferdiag::cli
