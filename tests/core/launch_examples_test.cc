// Runs the worked examples in the headers of lib/launch, so that they stay true.

#include <gtest/gtest.h>

#include "catalog/catalog_builder.h"
#include "launch/launch_reader.h"
#include "launch/launch_writer.h"

namespace inferdiag::core {
namespace {

Launch OnlyLaunchIn(const std::string& text) {
  const std::vector<Launch> launches = LaunchesInText("example", text, BuiltInCatalog()->launch_rules().engines());
  EXPECT_EQ(launches.size(), 1);
  return launches.at(0);
}

// Such as "model=m port=?", with ? for a value that is unresolved.
std::string ArgumentsOf(const Launch& launch) {
  std::vector<std::string> parts;
  parts.reserve(launch.arguments.size());
  for (const Option& it : launch.arguments) parts.push_back(it.name + "=" + (it.value.resolved ? it.value.text : "?"));
  return Join(parts, " ");
}

TEST(LaunchExamples, Arguments) {
  EXPECT_EQ(ArgumentsOf(OnlyLaunchIn("vllm serve -tp 2 --max-model-l=4096 --no-enable-prefix-caching")),
            "tensor_parallel_size=2 max_model_len=4096 enable_prefix_caching=false");
}

TEST(LaunchExamples, ShellLexer) {
  const Launch launch =
      OnlyLaunchIn("ARGS=\"-tp 2\"\nvllm serve \"$(cat name)\" $ARGS --port ${PORT:-8000} > log 2>&1 &");
  EXPECT_EQ(ArgumentsOf(launch), "model=? tensor_parallel_size=2 port=8000");
}

TEST(LaunchExamples, ShellScript) {
  const Launch launch = OnlyLaunchIn(R"(export NCCL_DEBUG=INFO
MODEL=/models/qwen
TP=2
if [ -n "$BIG" ]; then TP=8; fi
vllm serve $MODEL -tp $TP)");
  EXPECT_EQ(CommandOf(launch), "NCCL_DEBUG=INFO vllm serve /models/qwen -tp $TP");
}

TEST(LaunchExamples, Wrappers) {
  const Launch launch = OnlyLaunchIn("sudo docker run --gpus all my/image bash -c 'cd /m && nohup vllm serve . -tp 2'");
  EXPECT_EQ(launch.form, Launch::Form::kDocker);
  EXPECT_EQ(launch.directory, "/m");
  EXPECT_EQ(ArgumentsOf(launch), "model=. tensor_parallel_size=2");
}

TEST(LaunchExamples, Compose) {
  const Launch launch = OnlyLaunchIn(R"(services:
  llm:
    image: vllm/vllm-openai:v0.11.0
    shm_size: 8g
    volumes: ["/data:/models"]
    command: --model /models/qwen)");
  EXPECT_EQ(ArgumentsOf(launch), "model=/models/qwen");
  EXPECT_EQ(HostPathOf("/models/qwen", launch, ""), "/data/qwen");
}

TEST(LaunchExamples, Writer) {
  const Launch launch = OnlyLaunchIn("NCCL_DEBUG=INFO vllm serve m --dtype=bfloat16 -tp 2 --enforce-eager");
  const Launch changed =
      ApplySettings(launch, {"--dtype float16", "NCCL_P2P_DISABLE=1"}, {"--enforce-eager"}).value_or(launch);
  EXPECT_EQ(CommandOf(changed), "NCCL_DEBUG=INFO NCCL_P2P_DISABLE=1 vllm serve m --dtype float16 -tp 2");
  EXPECT_FALSE(ApplySettings(launch, {"container:--shm-size 8g"}, {}));
}

TEST(LaunchExamples, OnlyAnEarlierCommandChangesThePython) {
  EXPECT_TRUE(OnlyLaunchIn("conda activate serve\nvllm serve m").uses_other_python);
  EXPECT_FALSE(OnlyLaunchIn("echo start\nvllm serve m\nconda activate bench").uses_other_python);
}

}  // namespace
}  // namespace inferdiag::core
