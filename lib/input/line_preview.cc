#include "input/line_preview.h"

#include "base/limits.h"
#include "log/json/json_records.h"
#include "log/lines/normalize.h"

namespace inferdiag::core {
namespace {

std::string FirstLineOf(std::string_view text) {
  text = text.substr(0, limits::kLineBytes);
  return NormalizeText(text.substr(0, std::min(text.find('\n'), text.find('\r'))));
}

}  // namespace

LinePreview LinePreviewer::operator()(std::string_view text) const {
  forms_->KeepInBounds();
  LinePreview preview;
  std::string line = FirstLineOf(text);
  bool after_header = false;
  for (size_t count = 0; count < limits::kPrefixesPerLine; ++count) {
    const Peeling* peeling = formats_->prefixes().PeelingOf(forms_->OfLine(line), after_header, *forms_);
    if (peeling == nullptr || IsMessage(*peeling, line)) break;
    const Prefix& prefix = *peeling->prefix;
    std::string time(peeling->time.In(line));
    if (prefix.json_fields.empty()) {
      for (const Peeling::Name& name : peeling->names) preview.writer.append(name.value.In(line)) += ' ';
      line = std::string(peeling->RestOf(line));
    } else {
      const JsonRecords found = ReadJsonRecords(ValidUtf8(line), prefix.json_fields);
      if (found.records.empty() || found.records.back().is_guessed || found.records.back().is_nested) break;
      time = found.records.back().Field(MemberRole::kTime);
      preview.is_record = preview.is_record || (count == 0 && found.is_whole && (!time.empty() || prefix.Tags()));
      line = FirstLineOf(found.records.back().passages.front().text);
    }
    if (preview.time.empty() && !time.empty()) {
      preview.time = std::move(time);
      preview.has_transport_time = prefix.kind == Prefix::Kind::kTransport;
    }
    after_header = after_header || prefix.kind == Prefix::Kind::kHeader;
    preview.is_tagged = preview.is_tagged || prefix.Tags();
  }
  if (const Form::Fit* fit = Trim(line).empty() ? nullptr : formats_->FitOf(forms_->Of(Trim(line)), *forms_)) {
    preview.has_shape = true;
    preview.kind = fit->shape->kind;
  }
  return preview;
}

bool LinePreviewer::HasQuoteIn(std::string_view line) const {
  return formats_->HasQuoteIn(formats_->Sift(forms_->Of(line.substr(0, limits::kLineBytes)), *forms_));
}

}  // namespace inferdiag::core
