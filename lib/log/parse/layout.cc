#include "log/parse/layout.h"

#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

bool FitsInLayout(const Peeling& peeling) {
  return peeling.prefix->json_fields.empty() && peeling.prefix->kind != Prefix::Kind::kProgress &&
         !peeling.more_follows && !peeling.record_level && peeling.repeats.size == 0;
}

}  // namespace

[[gnu::noinline]] bool LayOut(std::string_view line, LineForm& form, const LogFormats& formats, Forms& forms) {
  if (std::exchange(form.is_laid_out, true)) return false;
  const Peeling* peeling = formats.prefixes().PeelingOf({line, &form}, false, forms);
  if (!form.peeling.is_settled()) return false;
  LineForm::Layout layout;
  std::string_view text = line;
  for (size_t count = 1; peeling != nullptr && !IsMessage(*peeling, text); ++count) {
    if (!FitsInLayout(*peeling) || count == limits::kPrefixesPerLine) return false;
    if (peeling->time.size > 0) layout.time = Span::Of(peeling->time.In(text), line);
    if (peeling->logger.size > 0) layout.logger = Span::Of(peeling->logger.In(text), line);
    layout.level = peeling->level.value_or(layout.level);
    layout.has_header = layout.has_header || peeling->prefix->kind == Prefix::Kind::kHeader;
    layout.has_transport = layout.has_transport || peeling->prefix->kind == Prefix::Kind::kTransport;
    layout.tagged = layout.tagged || peeling->prefix->Tags();
    if (!peeling->names.empty()) layout.naming.Add(*peeling, text, line);
    text = peeling->RestOf(text);
    Reliance reliance(text);
    peeling = formats.prefixes().Peel(text, layout.has_header, forms, reliance);
    if (reliance.span().size > 0) return false;
  }
  const std::string_view message = Trim(text);
  layout.indent = message.data() - text.data();
  layout.message = Span::Of(message, line);
  layout.form = (text.size() == line.size() ? forms.Trimmed({line, &form}) : forms.Of(message)).form;
  form.layout = std::move(layout);
  return true;
}

}  // namespace inferdiag::core
