#include "logs.h"

#include <absl/strings/str_format.h>

#include <array>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

namespace inferdiag::bench {
namespace {

// In these, ~ is the time of day, # a small number, ^ a rank, $ an id and & some words.
struct Message {
  double weight;
  std::string_view text;
};

struct Server {
  std::string_view start;
  std::vector<Message> messages;
};

const std::array<Server, 3> kServers = {{
    {"(APIServer pid=101) INFO 03-14 ~ [api_server.py:1805] vLLM API server version 0.10.1\n"
     "(APIServer pid=101) INFO 03-14 ~ [utils.py:326] non-default args: {'model': '/m/a', 'tensor_parallel_size': 8}\n"
     "Loading safetensors checkpoint shards:  50% Completed | 1/2 [00:01<00:01,  1.#it/s]\r"
     "Loading safetensors checkpoint shards: 100% Completed | 2/2 [00:02<00:00,  1.#it/s]\n"
     "(APIServer pid=101) INFO:     Application startup complete.\n",
     {{20, "(APIServer pid=101) INFO:     10.0.^.#:4# - \"POST /v1/chat/completions HTTP/1.1\" 200 OK\n"},
      {8, "(APIServer pid=101) INFO:     10.0.0.^:5# - \"GET /health HTTP/1.1\" 200 OK\n"},
      {15, "(APIServer pid=101) INFO 03-14 ~ [async_llm.py:270] Added request chatcmpl-$.\n"},
      {6,
       "(APIServer pid=101) INFO 03-14 ~ [logger.py:41] Received request chatcmpl-$: prompt: '&\\n&', params: "
       "SamplingParams(n=1, temperature=0.^, top_p=1.0, stop=[], max_tokens=#), lora_request: None.\n"},
      {8,
       "(APIServer pid=101) INFO 03-14 ~ [loggers.py:123] Engine 000: Avg prompt throughput: #.^ tokens/s, Avg "
       "generation throughput: #.^ tokens/s, Running: # reqs, Waiting: ^ reqs, GPU KV cache usage: ^.^%\n"},
      {12, "\x1b[1;36m(Worker_TP^ pid=302)\x1b[0;0m DEBUG 03-14 ~ [gpu_model_runner.py:#] Batch of # tokens\n"},
      {1, "(EngineCore_0 pid=212) WARNING 03-14 ~ [scheduler.py:#] Request $ was preempted # times\n"},
      {0.1,
       "(APIServer pid=101) ERROR 03-14 ~ [serving_chat.py:222] Traceback (most recent call last):\n"
       "(APIServer pid=101) ERROR 03-14 ~ [serving_chat.py:222]   File \"/v/serving_engine.py\", line #, in _validate\n"
       "(APIServer pid=101) ERROR 03-14 ~ [serving_chat.py:222]     raise ValueError(\n"
       "(APIServer pid=101) ERROR 03-14 ~ [serving_chat.py:222] ValueError: This model's maximum context length is "
       "4096 tokens. However, you requested 9# tokens in the messages, Please reduce the length of the messages.\n"}}},
    {"[2025-03-14 ~] server_args=ServerArgs(model_path='/m/b', tp_size=8, mem_fraction_static=0.88)\n"
     "[2025-03-14 ~] The server is fired up and ready to roll!\n",
     {{20, "[2025-03-14 ~ TP^] Prefill batch. new-seq: ^, new-token: #, cached-token: #, token usage: 0.#\n"},
      {20, "[2025-03-14 ~ TP^] Decode batch. running-req: #, token: #, gen throughput (token/s): #.^, queue-req: ^\n"},
      {15, "[2025-03-14 ~] INFO:     10.0.^.#:4# - \"POST /generate HTTP/1.1\" 200 OK\n"},
      {5, "node^:30^:41^ [^] NCCL INFO Channel 0^/0 : ^[^] -> ^[^] via P2P/CUMEM\n"},
      {1, "/opt/venv/torch/cuda/memory.py:#: FutureWarning: & is deprecated\n  warnings.warn(\n"}}},
    {"2025-03-14T~.#Z stdout F INFO 03-14 ~ [api_server.py:1] vLLM API server version 0.9.1\n"
     "2025-03-14T~.#Z stderr F INFO:     Application startup complete.\n",
     {{15, "2025-03-14T~.#Z stdout F INFO:     10.0.^.#:4# - \"POST /v1/completions HTTP/1.1\" 200 OK\n"},
      {15, "2025-03-14T~.#Z stdout F (RayWorkerWrapper pid=90^, ip=10.0.0.^) INFO 03-14 ~ [worker.py:#] Step #: &\n"},
      {5, "2025-03-14T~.#Z stdout F [INFO] RUNTIME(90^,python3):2025-03-14-~.#.# [stream.cc:#]90^ task # is done\n"},
      {3, "2025-03-14T~.#Z stdout F INFO 03-14 ~ [router.py:#] 请求 $ 已完成，耗时 # 毫秒\n"},
      {3, "{\"log\":\"INFO 03-14 ~ [cache.py:#] Stored # blocks of $\\n\",\"stream\":\"stdout\"}\n"}}},
}};

constexpr std::array kWords = {"the",   "model", "please", "summarize", "memory", "of",     "report", "device",
                               "table", "why",   "cache",  "translate", "into",   "python", "value",  "and"};

class Writer {
 public:
  explicit Writer(Chatter chatter) : chatter_(chatter) {}

  std::string RunOf(const Server& server, size_t size) {
    std::vector<double> weights;
    weights.reserve(server.messages.size());
    for (const Message& message : server.messages) {
      const bool recurs = message.text.find_first_of("$&") == std::string_view::npos;
      weights.push_back(recurs || chatter_ == Chatter::kWithIdsAndPrompts ? message.weight : 0);
    }
    std::discrete_distribution<size_t> pick(weights.begin(), weights.end());
    std::string text;
    Append(server.start, text);
    while (text.size() < size) Append(server.messages[pick(random_)].text, text);
    return text;
  }

 private:
  void Append(std::string_view message, std::string& text) {
    const uint64_t seconds = ++messages_ / 200;
    for (const char byte : message) {
      if (byte == '~') {
        absl::StrAppendFormat(&text, "%02d:%02d:%02d", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
      } else if (byte == '#' || byte == '^') {
        text += std::to_string(byte == '#' ? 100 + random_() % 900 : random_() % 8);
      } else if (byte == '$') {
        absl::StrAppendFormat(&text, "%016x%016x", random_(), random_());
      } else if (byte == '&') {
        for (uint64_t left = 3 + random_() % 12; left > 0; --left) text.append(kWords.at(random_() % 16)).append(" ");
      } else {
        text += byte;
      }
    }
  }

  Chatter chatter_;
  std::mt19937_64 random_;
  uint64_t messages_ = 0;
};

}  // namespace

void GenerateLog(size_t size, const std::function<void(std::string_view)>& take, Chatter chatter) {
  constexpr size_t kRunBytes = 2'000'000;
  Writer writer(chatter);
  for (size_t done = 0, run = 0; done < size; ++run) {
    const std::string text = writer.RunOf(kServers.at(run % kServers.size()), std::min(kRunBytes, size - done));
    take(text);
    done += text.size();
  }
  take((std::ostringstream() << std::ifstream(SOURCE_DIR "/examples/crash.log").rdbuf()).str());
}

std::string LogOf(size_t size, Chatter chatter) {
  std::string log;
  GenerateLog(
      size, [&](std::string_view text) { log += text; }, chatter);
  return log;
}

}  // namespace inferdiag::bench
