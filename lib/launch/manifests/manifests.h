#pragma once

#include <string>

#include "launch/command_reader.h"
#include "launch/manifests/yaml.h"

namespace inferdiag::core {

// Each gives the reader every container that the document describes.
void ReadCompose(const Yaml& document, const std::string& file, CommandReader& reader);
void ReadKubernetes(const Yaml& document, const std::string& file, CommandReader& reader);

}  // namespace inferdiag::core
