#pragma once

#include <string_view>

#include "catalog/catalog_builder.h"
#include "log/parse/record_reader.h"

namespace inferdiag::core {

inline void ReadRecords(std::string_view log, RecordSink sink) {
  Forms forms;
  RecordReader reader(BuiltInCatalog()->formats(), forms);
  reader.Feed(log, sink);
  reader.Finish(sink);
}

}  // namespace inferdiag::core
