#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/terminal/terminal.h"
#include "render/translator.h"
#include "result/report.h"

namespace inferdiag::core {

// The layout of the terminal output, which follows rustc's diagnostics. Results and `explain` both use it.
//
//   error[gpu-lacks-bfloat16]: this card has no bfloat16      Headline()
//     --> server.log:11                                       Pointer()
//      |                                                      Rule()
//   11 | ValueError: Bfloat16 is only supported on GPUs ...   Quote()
//      |             ^^^^^^^^^^^^^^^^^^^^^^^^^^
//      = why:      The dtype comes from the checkpoint.       Remark()
//      = fix 1:    Add `--dtype float16`.                     Fixes()
//                  check: nvidia-smi                          Command()
//   inferdiag: diagnosed (certain)                            Closing()
class Page {
 public:
  using Style = Terminal::Style;

  // `margin` is the width of the line numbers.
  Page(Language language, TerminalOptions options, size_t margin)
      : translate_(language), terminal_(options), margin_(margin) {}

  void Headline(std::string_view label, Style style, std::string_view title);
  void Pointer(std::string_view place);
  void Rule();
  void Quote(const Evidence& evidence);
  // With an empty label, the text continues the remark above it.
  void Remark(std::string_view label, std::string_view text, Style style = Style::kStrong);
  void Remark(const Message& label, std::string_view text) { Remark(translate_(label), text); }
  void Fixes(const Message& numbered_label, const std::vector<Fix>& fixes);
  // A command is never wrapped, so that the reader can copy it. These two write nothing for an empty command.
  void Command(const Message& label, std::string_view command);
  void CommandOnItsOwnLine(const Message& label, std::string_view command);
  // A name and a value, in two columns.
  void Row(std::string_view name, std::string_view text, Style style = Style::kPlain);
  void Blank() { terminal_.EndLine(); }
  void Closing(std::string_view text);

  // Leaves out empty parts.
  std::string Join(const std::vector<std::string>& parts, const Message& separator) const {
    return translate_.Join(parts, separator);
  }

  std::string Take() && { return std::move(terminal_).Take(); }

 private:
  size_t TextColumn() const;

  Translator translate_;
  Terminal terminal_;
  size_t margin_;
};

}  // namespace inferdiag::core
