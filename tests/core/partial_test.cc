#include <gmock/gmock.h>

#include "base/error.h"
#include "incidents.h"
#include "result/report_writer.h"

namespace inferdiag::core {
namespace {

using testing::HasSubstr;

const std::vector<LogFile>& Files() {
  static const auto& files = *new std::vector<LogFile>{
      {"head.log",
       "vllm serve /models/example-7b --tensor-parallel-size 2\n"
       "INFO 03-02 10:00:00 [api_server.py:1] vLLM API server version 0.9.1\n"
       "[rank0]: Traceback (most recent call last):\n"
       "[rank0]:   File \"/app/run.py\", line 3, in main\n"
       "[rank0]: RuntimeError: Connection closed by peer [10.0.0.2]:4000\n",
       {.host = "node-a"}},
      {"caf\xE9.log",
       "export NCCL_SOCKET_IFNAME=eth1\n"
       "[rank1]: Traceback (most recent call last):\n"
       "[rank1]:   File \"/app/\xFF.py\", line 9, in load\n"
       "[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. \xC3(\n",
       {.exit_status = 1, .host = "node-b"}},
      {"", "", {.host = "node-c", .missing = "it is dead"}}};
  return files;
}

std::string JsonOf(const Report& report) { return Indented(MembersOf(report)); }

std::string ErrorOfMerging(const std::string& partial, Scanner& scanner) try {
  scanner.Merge("node-b.json", partial);
  return "";
} catch (const Error& error) {
  return error.what();
}

TEST(Partial, MergesInAnyOrderToTheReportOfOneScanner) {
  const Report whole = Diagnose(Files());
  EXPECT_EQ(whole.root_cause.value().process_id.host, "node-b");
  std::vector<size_t> order = {0, 1, 2};
  do {
    Scanner merged(BuiltInCatalog());
    for (const size_t index : order) merged.Merge("", ScannerOf({Files()[index]}).Export());
    EXPECT_EQ(merged.Export(), ScannerOf(Files()).Export());
    EXPECT_EQ(JsonOf(merged.Finish({Language::kEnglish})), JsonOf(whole));
  } while (std::ranges::next_permutation(order).found);
}

TEST(Partial, HoldsAnOpenSourceAsIfItEnded) {
  Scanner open(BuiltInCatalog());
  open.Feed("a.log", "ValueError: the last line has no end");
  Scanner merged(BuiltInCatalog());
  merged.Merge("", open.Export());
  EXPECT_EQ(merged.Snapshot({Language::kEnglish}).status, Status::kUnrecognized);
  EXPECT_EQ(JsonOf(merged.Snapshot({Language::kEnglish})), JsonOf(open.Finish({Language::kEnglish})));
}

TEST(Partial, IsRefusedWholeIfItIsNotOurs) {
  Scanner scanner(BuiltInCatalog());
  const std::string nothing = scanner.Export();
  JsonOut partial = JsonOut::parse(ScannerOf(Files()).Export());
  partial["sources"].push_back(JsonOut::array());
  EXPECT_THAT(ErrorOfMerging(partial.dump(), scanner), HasSubstr("node-b.json: sources[3]: must be a list of"));
  partial["knowledge_version"] = "1999";
  EXPECT_THAT(ErrorOfMerging(partial.dump(), scanner), HasSubstr("knowledge_version: is 1999, but here it is"));
  EXPECT_THAT(ErrorOfMerging("{}", scanner), HasSubstr("is not a partial result"));
  EXPECT_THAT(ErrorOfMerging("{", scanner), HasSubstr("not valid JSON"));
  EXPECT_EQ(scanner.Export(), nothing);
}

TEST(Partial, WithAnyValueSpoiltIsRefusedOrJudged) {
  const JsonOut good = JsonOut::parse(ScannerOf(Files()).Export());
  const JsonOut leaves = good.flatten();
  int refused = 0;
  for (const auto& leaf : leaves.items()) {
    const JsonOut::json_pointer place(leaf.key());
    for (const auto& [where, value] : {std::pair(place, JsonOut(1'000'000)), std::pair(place, JsonOut("")),
                                       std::pair(place.parent_pointer(), JsonOut::array())}) {
      JsonOut spoilt = good;
      spoilt[where] = value;
      Scanner scanner(BuiltInCatalog());
      if (ErrorOfMerging(spoilt.dump(), scanner).empty()) {
        EXPECT_NO_THROW(JsonOf(scanner.Snapshot({Language::kEnglish}))) << leaf.key();
      } else {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, leaves.size());
}

TEST(MissingLogs, AreNamedEvenIfNothingElseWasRead) {
  const Report report = Diagnose({Files()[2], {"node-d", "", {.missing = "no answer in 30 s"}}});
  ASSERT_FALSE(report.notes.empty());
  EXPECT_EQ(report.notes[0].severity, Severity::kWarning);
  EXPECT_THAT(report.notes[0].title, HasSubstr("node-d (no answer in 30 s), node-c (it is dead)"));
}

}  // namespace
}  // namespace inferdiag::core
