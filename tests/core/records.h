#pragma once

#include <string_view>

#include "catalog/catalog_builder.h"
#include "log/records/record_reader.h"

namespace inferdiag::core {

inline void ReadRecords(std::string_view log, RecordSink sink) {
  LineParser parser(BuiltInCatalog()->formats());
  RecordReader reader(parser);
  reader.Feed(log, sink);
  reader.Finish(sink);
}

}  // namespace inferdiag::core
