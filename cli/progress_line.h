#pragma once

#include <cstddef>

#include "inferdiag/inferdiag.hpp"

namespace inferdiag::cli {

// A bar on standard error that is redrawn in place and wiped at the end. Unless that is a terminal, it shows nothing.
class ProgressLine {
 public:
  explicit ProgressLine(Language language);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void Show(size_t done, size_t total) const;

 private:
  Language language_;
  bool visible_;
};

}  // namespace inferdiag::cli
