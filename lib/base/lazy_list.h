#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/lazy.h"

namespace inferdiag::core {

// A list whose items are each made on first use. Threads may share one.
template <typename Item>
class LazyList {
 public:
  LazyList(size_t size, std::function<Item(size_t)> make) : make_(std::move(make)), items_(size) {}

  size_t size() const { return items_.size(); }
  const Item& operator[](size_t index) const {
    return items_[index].Get([&] { return make_(index); });
  }

 private:
  std::function<Item(size_t)> make_;
  std::vector<Once<Item>> items_;
};

// A LazyList that can be searched without making its items. An item may have several names.
template <typename Item>
struct NamedLazyList {
  std::vector<std::pair<std::string_view, size_t>> names;  // Each with the index of its item, in the items' order.
  LazyList<Item> items;
};

}  // namespace inferdiag::core
