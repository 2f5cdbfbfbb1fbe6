#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace inferdiag::core {

// A value that is made when first asked for. Copies share it, and threads may share a copy.
template <typename T>
class Lazy {
 public:
  // If `make` throws, the next to ask calls it again.
  explicit Lazy(std::function<T()> make) : state_(std::make_shared<State>()) { state_->make = std::move(make); }
  explicit Lazy(T value) : state_(std::make_shared<State>()) {
    state_->value.emplace(std::move(value));
    state_->made = true;
  }

  const T& operator*() const {
    if (!state_->made.load(std::memory_order_acquire)) Make();
    return *state_->value;
  }
  const T* operator->() const { return &**this; }

 private:
  struct State {
    std::atomic<bool> made = false;
    std::mutex making;
    std::function<T()> make;
    std::optional<T> value;
  };

  void Make() const {
    const std::lock_guard lock(state_->making);
    if (!state_->value) state_->value.emplace(state_->make());
    state_->made.store(true, std::memory_order_release);
  }

  std::shared_ptr<State> state_;
};

}  // namespace inferdiag::core
