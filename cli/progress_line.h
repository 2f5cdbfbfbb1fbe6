#pragma once

#include <cstddef>

#include "inferdiag/inferdiag.hpp"

namespace inferdiag::cli {

// A progress bar on standard error that is redrawn in place and erased at the end. It is shown only on a terminal.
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
