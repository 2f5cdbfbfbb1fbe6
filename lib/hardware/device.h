#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "base/lazy.h"
#include "base/text.h"
#include "match/pattern.h"

// The entries that describe hardware; docs/constraints.md has their fields.
namespace inferdiag::core {

enum class Basis { kPrimary, kDerived, kSecondary };
constexpr auto NamesOf(Basis /*unused*/) { return EnumNames("primary", "derived", "secondary"); }

struct DataType {
  std::string id;
  std::vector<std::string> aliases;
  std::vector<std::string> variants;  // It is native if any of these is.
  std::string weight_format;          // Set for a type that weights are quantized to, and models do not run in.
  std::string substitute;
};

struct Architecture {
  struct Types {
    std::vector<std::string> native;
    std::vector<std::string> absent;
    Basis basis;
    std::vector<std::string> sources;
  };

  std::string id;
  std::string name;
  std::string vendor;
  std::string family;
  std::vector<std::string> aliases;
  NameMap<std::string> facts;
  Lazy<std::vector<Types>> types;
};

struct Device {
  std::string id;
  std::string name;
  std::string architecture;
  std::vector<std::string> aliases;
  std::vector<int64_t> memory_mib;  // Of each chip.
  int64_t chips;
  Basis basis;
  Lazy<std::vector<std::string>> sources;
};

struct Vendor {
  struct Visibility {
    std::vector<std::string> variables;
    Pattern item;
  };

  struct VersionFile {
    std::string path;
    Pattern pattern;
  };

  std::string id;
  std::vector<std::string> words;
  std::vector<std::string> suffixes;
  std::vector<std::vector<std::string>> commands;
  std::vector<std::string> folders;
  std::vector<Visibility> visibility;
  std::vector<VersionFile> version_files;
};

// One layout of a vendor's tool's output.
struct Probe {
  enum class Layout { kText, kCsv, kJson };

  struct Example {
    std::string output;
    int64_t count;
    std::string name;
    std::optional<int64_t> memory_mib;
  };

  std::string id;
  std::string vendor;
  Layout layout;
  Pattern recognize;
  std::optional<Pattern> unless;
  std::optional<Pattern> end;
  Pattern device;
  std::vector<Pattern> details;
  std::vector<Pattern> common;
  std::vector<Example> examples;
};
constexpr auto NamesOf(Probe::Layout /*unused*/) { return EnumNames("text", "csv", "json"); }

}  // namespace inferdiag::core
