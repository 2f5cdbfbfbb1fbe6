#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace inferdiag::python {

// Calls into the interpreter. Once that is shutting down, it ends a daemon thread that asks for the GIL with
// pthread_exit(), and unwinding through C++ frames would abort the process. So the thread sleeps until the process has
// ended, as it does in Python 3.14.
template <typename Call>
void SleepIfExiting(Call call) {
  try {
    call();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

// Releases the GIL for as long as it lives. pybind11's own guards are not safe in a daemon thread.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { Acquire(); }

  // Runs `call` with the GIL held, on the thread that released it.
  template <typename Call>
  void Reenter(Call call) const {
    Acquire();
    struct Release {
      ~Release() { PyEval_SaveThread(); }
    } const release;
    SleepIfExiting(call);
  }

 private:
  void Acquire() const {
    SleepIfExiting([this] { PyEval_RestoreThread(thread_); });
  }

  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace inferdiag::python
