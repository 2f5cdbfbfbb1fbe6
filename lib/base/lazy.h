#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

namespace inferdiag::core {

// A value that is made on first use, by any thread. If threads race, each makes a value and only one value is kept.
// There is no lock, because a lock would stay held for ever in a child process that was forked meanwhile.
template <typename T>
class Once {
 public:
  Once() = default;
  Once(const Once&) = delete;
  Once& operator=(const Once&) = delete;
  ~Once() { delete Peek(); }

  // Null until it has been made.
  const T* Peek() const { return value_.load(std::memory_order_acquire); }

  // If `make` throws, the next call tries again.
  template <typename Make>
  const T& Get(const Make& make) const {
    const T* held = Peek();
    if (held != nullptr) return *held;
    std::unique_ptr<const T> made(new T(make()));  // NOLINT(modernize-make-unique): T need not be movable.
    return value_.compare_exchange_strong(held, made.get(), std::memory_order_acq_rel) ? *made.release() : *held;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

// A Once that holds the function which makes its value. Copies share the value.
template <typename T>
class Lazy {
 public:
  explicit Lazy(std::function<T()> make) : state_(std::make_shared<State>()) { state_->make = std::move(make); }
  explicit Lazy(T value) : state_(std::make_shared<State>()) {
    state_->value.Get([&] { return std::move(value); });
  }

  const T& operator*() const { return state_->value.Get(state_->make); }
  const T* operator->() const { return &**this; }

 private:
  struct State {
    std::function<T()> make;
    Once<T> value;
  };

  std::shared_ptr<State> state_;
};

}  // namespace inferdiag::core
