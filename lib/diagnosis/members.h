#pragma once

#include <span>
#include <vector>

#include "diagnosis/suspect.h"

namespace inferdiag::core {

// Facts with this prefix are about the process that wrote a file, not about the launch.
inline constexpr std::string_view kWriterFact = "writer_";

// One process of an incident, under all the names and in all the files in which it spoke.
struct Member {
  struct Voice {
    const Scene* scene;
    const Speaker* speaker;
  };

  Origin origin;
  std::vector<Voice> voices;  // Never empty.

  const Scene& scene() const { return *voices.front().scene; }
};

std::vector<Member> MembersIn(std::span<const Scene* const> scenes);

}  // namespace inferdiag::core
