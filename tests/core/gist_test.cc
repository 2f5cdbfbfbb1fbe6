#include "rules/normalize_message.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace inferdiag::core {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST(NormalizeMessage, KeepsTheWords) {
  EXPECT_EQ(NormalizeMessage("KeyError: 'model.layers.12.w13_weight' (3 tries)"),
            "KeyError model layers w13 weight tries");
  EXPECT_EQ(NormalizeMessage("... -- / 12"), "");
}

TEST(NormalizeMessage, IgnoresCircumstances) {
  const Pairs alike = {
      {"need 512 MiB, have 3 bytes", "need 1.25GiB, have 2.5 GB"},
      {"waited 30 seconds for 1", "waited 1e3 ms for -0.5"},
      {"shape [1, 2] is wrong", "shape [4096, 8, 128, 1] is wrong"},
      {"rank3 of Worker_TP1 on cuda:0 (pid=17)", "rank12 of Worker_TP7 on cuda:3 (pid=40412)"},
      {"at 0x7f00a2c41d90", "at 0xdeadbeef"},
      {"lost 10.0.0.7:29500", "lost head.ray.svc:6379"},
      {"lost [fe80::1]:80", "lost 10.1.2.3:443"},
      {"GET http://alpha/v1 failed", "GET https://beta.example.com/v2/x failed"},
      {"on host alpha-west", "on host b7"},
      {"dgx07 is gone", "dgx01 is gone"},
      {"no chatcmpl-9fe2ab01c3d4-0", "no 123e4567-e89b-12d3-a456-426614174000"},
      {"pod llm-7d9f8c6b5-x2k4p died", "pod llm-0 died"},
      {"ERROR 2026-01-02T03:04:05Z lost", "ERROR 2025-11-30T23:59:59.5+08:00 lost"},
      {"since Mon Jan 5 10:00:00 UTC", "since Fri Dec 25 19:13:41 UTC"},
      {"/usr/lib/python3.10/x/ops.cu:12: rows must be even", "/home/me/.venv/x/ops.cu:3401: rows must be even"},
      {"cannot write /tmp/tmpab_cd", "cannot write /scratch/tmpzz9"},
      {"等待300秒后超时", "等待5秒后超时"},
  };
  for (const auto& [one, other] : alike) EXPECT_EQ(NormalizeMessage(one), NormalizeMessage(other));
}

TEST(NormalizeMessage, SeparatesCodesAndNames) {
  const Pairs unlike = {
      {"error code is 507015", "error code is 507018"},
      {"retCode=0x91", "retCode=0x26"},
      {"call failed, error:507015", "call failed, error:507018"},
      {"[Errno 2] failed", "[Errno 13] failed"},
      {"exit code -9", "exit code -11"},
      {"错误码：507015", "错误码：507018"},
      {"EZ9999: inner error", "EZ1001: inner error"},
      {"not built for sm_75", "not built for sm_80"},
      {"not built for gfx90a", "not built for gfx942"},
      {"capability 8.6", "capability 8.9"},
      {"/a/ops.cu:12: fatal error", "/a/ops.cu:3401: fatal error"},
      {"expected float16", "expected float32"},
      {"KeyError: 'gate'", "KeyError: 'down'"},
      {"KeyError: 'fc1.weight'", "KeyError: 'fc2.weight'"},
      {"no /models/a/config.json", "no /models/a/tokenizer.json"},
      {"no libcudart.so.11", "no libcudart.so.12"},
      {"undefined _ZN3c104cuda9SetDeviceEi", "undefined _ZN2at4_ops5zeros4callEv"},
  };
  for (const auto& [one, other] : unlike) EXPECT_NE(NormalizeMessage(one), NormalizeMessage(other));
}

TEST(NormalizeMessage, EndsAfterAsManyWordsHoweverLongTheFiguresAre) {
  std::string words;
  for (int count = 0; count < 40; ++count) words += " word";
  EXPECT_EQ(NormalizeMessage("1" + words + " this"), NormalizeMessage("123456.789 GiB" + words + " that"));
}

}  // namespace
}  // namespace inferdiag::core
