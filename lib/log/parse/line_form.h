#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "log/parse/form.h"
#include "log/parse/naming.h"
#include "log/parse/peeling.h"

namespace inferdiag::core {

// Like a Form, for whole lines and for what a prefix leaves of them. What every line needs comes first.
struct LineForm {
  // Whether a line begins as no piece of a wrapped line would.
  enum class Start : uint8_t { kUnknown, kNone, kPossible, kCertain };

  // All that its prefixes say, where that hangs neither on digits nor on other lines.
  struct Layout {
    Form* form = nullptr;  // The message's; null if the line has no layout.
    Span time;
    Span logger;
    Span message;
    uint32_t indent = 0;
    Level level = Level::kUnknown;
    bool has_header = false;
    bool has_transport = false;
    bool tagged = false;
    Naming naming;
  };
  // What is left without colours and NULs.
  struct Bleached {
    absl::InlinedVector<Span, 4> kept;
    size_t size = 0;
    LineForm* form = nullptr;
  };

  uint32_t width = 0;           // In characters.
  bool has_odd_byte = false;    // See Survey.
  bool ends_paragraph = false;  // It is empty, or a fence.
  bool is_always_plain = false;
  bool is_laid_out = false;
  Start start = Start::kUnknown;
  std::unique_ptr<Bleached> bleached;  // Null if it has neither an escape nor a NUL.
  Layout layout;

  Form* trimmed = nullptr;  // As a message, once that has been asked for.
  Recall<const Peeling*> peeling;
  std::unique_ptr<Recall<const Peeling*>> peeling_after_header;
  std::unique_ptr<Recall<bool>> is_plain;
};

struct FormedLine {
  std::string_view text;
  LineForm* form;
};

}  // namespace inferdiag::core
