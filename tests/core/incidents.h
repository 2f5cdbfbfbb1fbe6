#pragma once

#include <string>
#include <vector>

#include "catalog/catalog_builder.h"
#include "diagnosis/scanner.h"

namespace inferdiag::core {

struct LogFile {
  std::string name;
  std::string text;
  OutsideEvidence evidence;
};

inline Scanner ScannerOf(const std::vector<LogFile>& files) {
  Scanner scanner(BuiltInCatalog());
  for (const LogFile& file : files) {
    scanner.Feed(file.name, file.text);
    scanner.AddEvidence(file.name, file.evidence);
    scanner.EndSource(file.name);
  }
  return scanner;
}

inline Report Diagnose(const std::vector<LogFile>& files, Language language = Language::kEnglish) {
  return ScannerOf(files).Finish({language});
}

}  // namespace inferdiag::core
