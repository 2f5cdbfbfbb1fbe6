#pragma once

#include <span>
#include <vector>

#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// Facts with this prefix are about the process that wrote a file, not about the launch.
inline constexpr std::string_view kWriterFact = "writer_";

// One process of an incident, under all the names and in all the files in which it spoke.
struct Member {
  struct Voice {
    const RunContext* run_context;
    const ProcessActivity* activity;
  };

  ProcessId process_id;
  std::vector<Voice> voices;  // Never empty.

  const RunContext& run_context() const { return *voices.front().run_context; }
};

std::vector<Member> MembersIn(std::span<const RunContext* const> run_contexts);

}  // namespace inferdiag::core
