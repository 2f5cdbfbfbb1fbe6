#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"
#include "base/pattern.h"
#include "base/pattern_list.h"
#include "log/pattern_index.h"

namespace inferdiag::core {

// Something that is printed before a message. docs/logs.md describes the fields of these entries.
struct Prefix {
  enum class Kind {
    kTransport,   // Added to every line by whatever carried or kept the log.
    kProcess,     // Added to every line of one process.
    kTag,         // Likewise, but too plain a form to be trusted after a header.
    kHeader,      // A logger's, which may be on a message's first line only.
    kProgress,    // A progress bar that some other output ran into.
    kDecoration,  // Says nothing about where the line is from.
  };

  std::string id;
  Kind kind;
  Pattern pattern;
  std::optional<Pattern> suffix;
  NameMap<std::string> json_fields;  // If the line is a JSON object: what each of its members holds.
};

constexpr auto NamesOf(Prefix::Kind /*unused*/) {
  return EnumNames("transport", "process", "tag", "header", "progress", "decoration");
}

// What a message is, as far as its form tells.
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
                   "error", "warning", "information", "fence", "prose", "code", "remark");
}

// Text that a log repeats without meaning it, such as a prompt.
struct Quote {
  std::string id;
  Pattern start;
  Pattern end;
  bool single_line;  // If the end is not on the first line, the quote ends with that line.
};

// Adds a prefix's capture, `value`, which lies within `text`. Names that are not a field's are ignored.
void AddField(std::string_view name, std::string_view value, std::string_view text, Peeling& peeling);

// All that is known of how logs are laid out. Immutable; earlier entries win.
class Dialect {
 public:
  struct Quotation {
    const Quote* quote;
    size_t begin;
    size_t content;
  };

  Dialect(std::vector<Prefix> prefixes, std::vector<Shape> shapes, std::vector<Quote> quotes, PatternBank& bank);
  // The index points into the list.
  Dialect(const Dialect&) = delete;
  Dialect& operator=(const Dialect&) = delete;

  // Both are null if there is none, and last until the next text of that form is asked about.
  const Peeling* PeelingOf(Formed text, bool after_header, const Forms& forms) const {
    const auto ask = [&](auto& recall, bool without_tags) {
      return recall.For(text.text, [&](Reliance& reliance) { return Peel(text.text, without_tags, forms, reliance); })
          .get();
    };
    const Peeling* peeling = ask(text.form->peeling, false);
    if (peeling == nullptr || !after_header || peeling->prefix->kind != Prefix::Kind::kTag) return peeling;
    auto& other = text.form->peeling_after_header;
    if (!other) other = std::make_unique<Recall<std::unique_ptr<Peeling>>>();
    return ask(*other, true);
  }
  Form::Fit* FitOf(Formed message, const Forms& forms) const {
    Form::Fit& fit =
        message.form->fit.For(message.text, [&](Reliance& reliance) { return Fit(message.text, forms, reliance); });
    return fit.shape == nullptr ? nullptr : &fit;
  }

  Sifted Sift(Formed message, Forms& forms) const { return bank_.Sift(message, forms); }
  bool HasQuoteIn(const Sifted& message) const { return quote_starts_.Matches(message); }
  std::optional<Quotation> FirstQuoteIn(const Sifted& message) const;

 private:
  std::unique_ptr<Peeling> Peel(std::string_view text, bool after_header, const Forms& forms, Reliance& reliance) const;
  Form::Fit Fit(std::string_view message, const Forms& forms, Reliance& reliance) const;

  const PatternBank& bank_;
  std::vector<Prefix> prefixes_;
  std::vector<Shape> shapes_;
  std::vector<Quote> quotes_;
  PatternList prefix_patterns_;
  PatternList shape_patterns_;
  PatternIndex<const Quote*> quote_starts_;
};

}  // namespace inferdiag::core
