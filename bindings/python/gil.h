#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace inferdiag::python {

// Runs a call into the interpreter. During shutdown, Python ends a daemon thread that asks for the GIL by calling
// pthread_exit(). Unwinding through our C++ frames would abort the process, so the thread sleeps until the process ends
// instead. Python 3.14 does the same.
template <typename Call>
void SleepIfExiting(Call call) {
  try {
    call();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

// Releases the GIL while it exists. pybind11's own guards are not safe in a daemon thread.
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
