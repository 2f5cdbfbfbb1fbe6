#pragma once

#include <map>
#include <string>

namespace inferdiag::cli {

// What --help ends with, by the command's name. The tests try every line that begins with "  inferdiag".
inline std::map<std::string, std::string> HelpFooters() {
  return {
      {"inferdiag", R"(Examples:
  inferdiag diagnose server.log
  inferdiag preflight -- vllm serve /models/acme -tp 4
  inferdiag run -- vllm serve /models/acme -tp 4
  inferdiag compat --device 310P3 --dtype bf16

Exit status: 1 if a failure was found or a launch cannot work, 2 if the call or its input is wrong or a
diagnosis is inconclusive, otherwise 0.)"},
      {"diagnose", R"(Examples:
  inferdiag diagnose server.log
  inferdiag diagnose --lang zh head.log worker.log.gz
  inferdiag diagnose --format html server.log > report.html
  inferdiag diagnose --explain-ranking --rules site-rules/ server.log
  kubectl logs --previous llm-0 | inferdiag diagnose)"},
      {"parse", R"(Example:
  inferdiag parse server.log)"},
      {"triage", R"(Example:
  inferdiag triage --format html failed-pods/ > triage.html)"},
      {"compat", R"(Examples:
  inferdiag compat --device 310P3 --dtype bf16
  inferdiag compat --device A100 --quantization fp8 --engine vllm@0.11.1
  inferdiag compat --device 4090)"},
      {"devices", R"(Examples:
  inferdiag devices
  npu-smi info | inferdiag devices --from -)"},
      {"model", R"(Example:
  inferdiag model /models/acme)"},
      {"preflight", R"(Give the launch with --launch, or as a command after --.

Examples:
  inferdiag preflight -- vllm serve /models/acme -tp 4
  inferdiag preflight --device T4 --count 2 --engine vllm@0.11.1 --launch compose.yaml)"},
      {"run", R"(Give the command after --. Its exit status is passed on, or 128+N after signal N.

Example:
  inferdiag run --report report.json --format json -- vllm serve /models/acme)"},
      {"render", R"(Example:
  inferdiag render --format markdown report.json)"},
      {"explain", R"(Examples:
  inferdiag explain kv-cache-smaller-than-context
  inferdiag explain 507015)"},
      {"rules", R"(Examples:
  inferdiag rules list
  inferdiag rules check site-rules/)"},
      {"list", R"(Example:
  inferdiag rules list --rules site-rules/)"},
      {"check", R"(Example:
  inferdiag rules check site-rules/)"},
  };
}

}  // namespace inferdiag::cli
