#pragma once

#include <unistd.h>

#include <memory>
#include <mutex>
#include <tuple>
#include <type_traits>

#include "gil.h"
#include "inferdiag/inferdiag.hpp"

namespace inferdiag::python {

// A scanner, parser or triager with a mutex. Calls release the GIL, so the GIL does not keep two Python threads apart.
template <typename Stream>
class Locked {
 public:
  template <typename... Arguments>
  explicit Locked(const Arguments&... arguments) : stream_(std::make_unique<Stream>(arguments...)) {}
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { IsAbandoned(); }

  // Whether the process forked while another thread was using the object. That thread does not exist in the child, so
  // the mutex stays locked and the object stays half updated. The caller must hold the GIL.
  bool IsAbandoned() {
    const pid_t process = getpid();
    if (std::exchange(process_, process) != process && !std::unique_lock(mutex_, std::try_to_lock)) {
      std::ignore = stream_.release();  // It is not safe even to free it.
    }
    return !stream_;
  }

  // Runs `call(stream)` without the GIL. A call that needs to call back into Python takes `(stream, gil)`.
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
