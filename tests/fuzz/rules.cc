// A rule file, and a log for its entries to match.

#include "support.h"

namespace inferdiag::fuzz {

void Try(std::string_view input) {
  const auto [rules, log] = Parts<2>(input);
  const Catalog catalog = Builder().AddJson(rules).Build();
  RequireSound(Compat({.device = "T4", .dtype = "bfloat16", .engine = "vllm"}, Language::kEnglish, catalog));
  RequireSound(Diagnose(log, Language::kEnglish, catalog));
}

}  // namespace inferdiag::fuzz
