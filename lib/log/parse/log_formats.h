#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"
#include "log/parse/pattern_index.h"
#include "log/parse/prefixes.h"
#include "match/pattern.h"
#include "match/pattern_list.h"

namespace inferdiag::core {

// What a message is, as far as its form tells. docs/logs.md describes the fields of these entries.
struct Shape {
  enum class Kind {
    kPlain,
    // Python.
    kTraceback,
    kFrame,
    kSource,
    kListing,
    kFiller,
    kException,
    kBareException,
    kChain,
    kIgnored,
    kFallback,
    // Native code and dumps.
    kCrash,
    kReason,
    kStack,
    kDump,
    kDumpedProcess,
    kNativeFrame,
    kBlock,
    // Levels that are part of the message.
    kFailure,  // An error even under a header that says "info".
    kError,
    kWarning,
    kInformation,
    // What people write round a log.
    kFence,
    kProse,
    kCode,
    kRemark,
  };

  std::string id;
  Kind kind;
  Pattern pattern;
};

constexpr auto NamesOf(Shape::Kind /*unused*/) {
  return EnumNames("plain", "traceback", "frame", "source", "listing", "filler", "exception", "bare_exception", "chain",
                   "ignored", "fallback", "crash", "reason", "stack", "dump", "dumped_process", "native_frame", "block",
                   "failure", "error", "warning", "information", "fence", "prose", "code", "remark");
}

// Text that a log repeats without meaning it, such as a prompt.
struct Quote {
  std::string id;
  Pattern start;
  Pattern end;
  bool single_line;  // If the end is not on the first line, the quote ends with that line.
};

// All that is known of how logs are laid out. Immutable; earlier entries win.
class LogFormats {
 public:
  struct Quotation {
    const Quote* quote;
    size_t begin;
    size_t content;
  };

  LogFormats(std::vector<Prefix> prefixes, std::vector<Shape> shapes, std::vector<Quote> quotes, PatternBank& bank);
  // The index points into the list.
  LogFormats(const LogFormats&) = delete;
  LogFormats& operator=(const LogFormats&) = delete;

  const Prefixes& prefixes() const { return prefixes_; }

  // Null if it has no shape. It lasts until the next text of that form is asked about.
  [[gnu::always_inline]] Form::Fit* FitOf(Formed message, Forms& forms) const {
    Form::Fit* fit = message.form->fit.Settled();
    if (fit == nullptr) fit = &FitOf(message.text, *message.form, forms);
    return fit->shape == nullptr ? nullptr : fit;
  }

  Sifted Sift(Formed message, Forms& forms) const { return bank_.Sift(message, forms); }
  bool HasQuoteIn(const Sifted& message) const { return quote_starts_.Matches(message); }
  std::optional<Quotation> FirstQuoteIn(const Sifted& message) const;

 private:
  Form::Fit& FitOf(std::string_view text, Form& form, Forms& forms) const;
  Form::Fit Fit(Formed message, Forms& forms, Reliance& reliance) const;

  const PatternBank& bank_;
  Prefixes prefixes_;
  std::vector<Shape> shapes_;
  std::vector<Quote> quotes_;
  std::vector<const Shape*> ungated_shapes_;
  PatternList ungated_patterns_;
  PatternIndex<const Shape*> gated_shapes_;
  PatternIndex<const Quote*> quote_starts_;
};

}  // namespace inferdiag::core
