#pragma once

#include <string>

#include "inferdiag/inferdiag.hpp"

namespace inferdiag::test {

inline constexpr const char* kCrash = R"(vllm serve org/m -tp 2 --dtype bfloat16
INFO 01-02 03:00:00 [api.py:1] vLLM API server version 0.9.1
(Worker_TP1 pid=7) ERROR 01-02 03:00:09 [a.py:1] Traceback (most recent call last):
(Worker_TP1 pid=7) ERROR 01-02 03:00:09 [a.py:1]   File "/srv/a.py", line 1, in load_model
(Worker_TP1 pid=7) ERROR 01-02 03:00:09 [a.py:1] torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
{"log": "RuntimeError: Engine core initialization failed. See root cause above.\n"}
)";

inline constexpr const char* kExport = R"({"events": [
{"timestamp": 1767322801000, "message": "KeyError: 'late' with api_key=open5esame"},
{"timestamp": 1767322800000, "message": "RuntimeError: CUDA out of memory."}]})";

// Uses a catalog's log rules and its launch rules, and many of the parts that a catalog loads only on first use.
inline std::string Work(const Catalog& catalog = {}) {
  const PreflightRequest launch{.command = {"A=1 vllm serve m --dtype bfloat16"}, .device = "T4"};
  return Diagnose(kCrash, Language::kEnglish, catalog).Render({Format::kMarkdown}) +
         Diagnose(kExport, Language::kEnglish, catalog).ToJson() +
         Compat({.device = "910B", .dtype = "fp8"}, Language::kChinese, catalog).Render() +
         Preflight(launch, Language::kEnglish, catalog).ToJson() + catalog.Explain("507015");
}

}  // namespace inferdiag::test
