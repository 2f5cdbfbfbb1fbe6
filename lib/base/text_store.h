#pragma once

#include <memory_resource>
#include <string_view>

namespace inferdiag::core {

// Texts that stay where they are until the store goes.
class TextStore {
 public:
  char* Room(size_t size) { return static_cast<char*>(memory_.allocate(size, 1)); }
  std::string_view Copy(std::string_view text) {
    char* const room = Room(text.size());
    return {room, text.copy(room, text.size())};
  }

 private:
  std::pmr::monotonic_buffer_resource memory_{std::pmr::new_delete_resource()};
};

}  // namespace inferdiag::core
