#pragma once

#include <unistd.h>

#include <memory>
#include <mutex>
#include <tuple>
#include <type_traits>

#include "gil.h"
#include "inferdiag/inferdiag.hpp"

namespace inferdiag::python {

// A scanner, parser or triager that Python's threads share. With the GIL released, nothing else keeps two of them out.
template <typename Stream>
class Locked {
 public:
  template <typename... Arguments>
  explicit Locked(const Arguments&... arguments) : stream_(std::make_unique<Stream>(arguments...)) {}
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { IsAbandoned(); }

  // Whether this process was forked while a thread of its parent was inside. That thread does not exist here, so the
  // lock stays held and the stream stays half changed. The caller holds the GIL.
  bool IsAbandoned() {
    const pid_t process = getpid();
    if (std::exchange(process_, process) != process && !std::unique_lock(mutex_, std::try_to_lock)) {
      std::ignore = stream_.release();  // It is not even safe to free.
    }
    return !stream_;
  }

  // Runs `call(stream)`, or `call(stream, gil)` for one that has to call Python.
  template <typename Call>
  auto Use(Call call) {
    if (IsAbandoned()) {
      throw Error(INFERDIAG_INVALID_ARGUMENT,
                  "another thread was using this object when the process forked; make a new one");
    }
    const WithoutGil gil;
    const std::scoped_lock lock(mutex_);
    if constexpr (std::is_invocable_v<Call, Stream&>) {
      return call(*stream_);
    } else {
      return call(*stream_, gil);
    }
  }

 private:
  std::unique_ptr<Stream> stream_;
  std::mutex mutex_;
  pid_t process_ = getpid();
};

}  // namespace inferdiag::python
