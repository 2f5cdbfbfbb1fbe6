#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/lazy.h"
#include "base/text.h"
#include "match/pattern.h"

namespace inferdiag::core {

// How an engine is started, and which flags it has. docs/constraints.md describes the fields.
struct Engine {
  struct Image {
    Pattern pattern;
    std::vector<std::string> command;
    NameMap<std::string> sets;
  };

  // How many values a flag takes.
  enum class Arity { kNone, kOne, kMany };

  std::string id;
  std::string newest;
  bool is_default;
  std::vector<std::string> packages;
  std::vector<Pattern> commands;
  std::vector<Image> images;
  std::string positional;
  std::string config_flag;
  std::string settings_key;
  Lazy<NameMap<Arity>> flags;
  NameMap<std::string> short_names;
};

}  // namespace inferdiag::core
