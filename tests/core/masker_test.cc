#include "mask/masker.h"

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include "catalog/packed_knowledge.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

Masker ForSharing() {
  static const EngineWords words(kPackedKnowledge.engine_words);
  return Masker(words);
}

// Without a `kind`, the text is not searched for free text.
std::string Masked(std::string_view text, Masker masker = ForSharing(), std::optional<TextKind> kind = {}) {
  masker.Learn({text, kind});
  return WithReplacements(text, masker.ReplacementsIn({text, kind}), 0, text.size());
}

// In each case, `placeholder` should replace the text between « and ». Masking again should change nothing.
void ExpectMasked(std::string_view placeholder, std::initializer_list<const char*> cases) {
  const Pattern marked("«.*?»");
  for (const char* it : cases) {
    std::string expected = it;
    while (const std::optional<Match> match = marked.Find(expected)) {
      expected.replace(match->begin, match->end - match->begin, placeholder);
    }
    EXPECT_EQ(Masked(absl::StrReplaceAll(it, {{"«", ""}, {"»", ""}, {"¦", ""}})), expected);
    EXPECT_EQ(Masked(expected), expected);
  }
}

// The ¦ stops secret scanners from mistaking these for real keys.
TEST(Masker, MasksKeysByTheirPattern) {
  ExpectMasked("MASKED_SECRET", {
                                    "401 for «hf_¦abcdefghijklmnopqrstuvwxyzABCDEFGH».",
                                    "Incorrect API key provided: «sk-¦proj-abcd1234efgh5678»",
                                    "got «eyJ¦hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln» back",
                                    "«AKIA¦ABCDEFGHIJKLMNOP» and «ghp_¦abcdefghijklmnopqrstuvwx»",
                                    "curl -H 'Authorization: Bearer «sesame»' localhost",
                                    R"({"authorization": "Basic «YTpi»"})",
                                    "https://«bob:p@ss»@mirror.example.com/simple",
                                    "redis://«:hunter2»@10.0.0.1:6379",
                                    "https://cdn.example.com/w.bin?X-Amz-Signature=«0a1b»&X-Amz-Expires=60&sig=«x%3D»",
                                    "curl -s -u «bob:hunter2» localhost",
                                });
}

TEST(Masker, MasksKeysByTheirName) {
  ExpectMasked("MASKED_SECRET", {
                                    "vllm serve m --api-key «sesame» --port 1",
                                    "--api-key=«123456» --hf-token '«a b»'",
                                    "['--api-key', '«sesame»', '--port']",
                                    "--api-key \\\n  «sesame» \\",
                                    "-e HUGGING_FACE_HUB_TOKEN=«sesame» -e WANDB_KEY=«other»",
                                    "ServerArgs(api_key='«it's»', port=1, password=«a,b;c», tp=2)",
                                    "'api_key': [«'one', 'two'»], 'port': 1",
                                    R"({"client_secret": "«a\"b»", "token": "«sesame»"})",
                                    R"({\"apiKey\":\"«sesame»\",\"n\":1})",
                                    "- name: HF_TOKEN\n  value: «sesame»",
                                    "password: «芝麻开门»",
                                    "password：«sesame»，重试",
                                    "upload_key: «9f8e7d6c5b4a39281706»",
                                    "api_key='«cut sho»",
                                });
}

TEST(Masker, MasksRandomKeysWithoutAName) {
  ExpectMasked("MASKED_SECRET", {
                                    "the server refused «Zq7xW2pLk9vB4nRt6Yc1Hd8Js3Mf5Gw0» twice",
                                    "got «q7Zx/W2pLk9vB4nRt6Yc1+Hd8Js3Mf5Gw0aE2» back",
                                    "https://hooks.slack.com/services/«T000/B000/abcdefghijkl»",
                                    "-----BEGIN PRIVATE KEY----- «bWFkZSB1cA» -----END PRIVATE KEY-----",
                                    "docker login -u bob -p «sesame» registry.example.com",
                                    "Cookie: «session=abc; theme=dark»",
                                    "«Zq7xW2pLk9vB4nRt6Yc1Hd8J»: refused",
                                    "<password>«sesame»</password> ('api_key', '«sesame»')",
                                    "数据库密码是«sesame»。",
                                    "Incorrect API key provided: «open5esame». Access token '«sesame»' has expired",
                                });
}

TEST(Masker, DoesNotMistakeANameForAKey) {
  for (const std::string_view text : {
           "GlmMoeDsaForCausalLM, Phi3VForCausalLM, Qwen2VLForConditionalGeneration, Glm4vRMSNorm.forward()",
           "Ascend910B2C checkUceErrAndRepair aclnnFusedInferAttentionScoreV3 AgRsAll2AllManager",
           "_ZN3c106detail14torchCheckFailEPKcS2_jRKSs sm90_xmma_gemm_bf16bf16_tilesize128x128x64",
           "BatchQKApplyRotaryPosIdsCosSinCache nvmlDeviceGetHandleByPciBusId() LongcatFlashNgramForCausalLM",
           "KeyError: 'cmpl-8bbf91f65fa4'. The API key is missing. Invalid API key: please check it",
           R"(["port", "hf_token", "host"] --env "HF_TOKEN=<token>" acme/image:1 --name "llm")",
           "SecretStorage==3.3.1 TIKTOKEN_ENCODINGS_BASE=/data NOPASSWD:ALL",
           "- HF_TOKEN\n- VLLM_USE_V1=1",
       }) {
    EXPECT_EQ(Masked(text, Masker()), text);
    EXPECT_EQ(Masked(text), text);
  }
}

TEST(Masker, KeepsALineUpToItsFreeText) {
  const auto shared = [](std::string_view line) { return Masked(line, ForSharing(), TextKind::kEvidence); };
  for (const std::string_view line : {
           "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB",
           "AttributeError: 'AcmeConfig' object has no attribute 'rope_zork'",
           "CUDA kernel errors might be asynchronously reported at some other API call",
           "RuntimeError: Check failed: 'ids.size(0) <= rounds * max_tokens'",
           "Capture cuda graph bs [1, 2, 4, 8, 16, 24, 32, 40, 48, 56]",
       }) {
    EXPECT_EQ(shared(line), line);
  }
  EXPECT_EQ(shared("ValueError: Invalid input: Marta lives above the bakery"),
            "ValueError: Invalid input: MASKED_TEXT");
  EXPECT_EQ(shared("Marta's nightly sweep: CUDA error: an illegal memory access was encountered"),
            "MASKED_TEXT: an illegal memory access was encountered");
  EXPECT_EQ(shared("Invalid tokens [791, 4, 6864, 315, 9822, 374, 12, 366, 13]"), "Invalid tokens [MASKED_TEXT]");
}

TEST(Masker, MasksPrompts) {
  ExpectMasked("MASKED_PROMPT", {
                                    R"(Received request 7: prompt: '«what\'s my pin?»', params: SamplingParams(n=1))",
                                    "prompt_token_ids: [«1, 2, 3»], lora_request: None",
                                    R"({"messages": [«{"role": "user", "content": "a ] b"}»], "n": 1})",
                                    R"(body="{\"prompt\": \"«say \\\" twice»\", \"n\": 1}")",
                                    "GenerateReqInput(text='«你好»', rid=1)",
                                    R"(llama-cli -m m.gguf -p "«my own words»" -n 8)",
                                    "Prompt: «my own words»",
                                    "prompt='«cut sho»",
                                });
}

TEST(Masker, MasksPublicAddresses) {
  ExpectMasked("MASKED_IP1", {
                                 "connect to «203.0.113.9» failed; «203.0.113.9» is down",
                                 "tcp://«3.1.4.1»:29500, so ping «3.1.4.1».",
                                 "remote=[::ffff:«11.1.1.5»]:80",
                                 "MASTER_ADDR=«8.2.0.1»",
                                 "worker-«172.32.0.1».log",
                                 "[«2001:db8::1»]:29500",
                                 "addr:«2001:db8:0:1:2:3:4:5» lost",
                             });
  EXPECT_EQ(Masked("203.0.113.9 203.0.113.90 203.0.113.9"), "MASKED_IP1 MASKED_IP2 MASKED_IP1");
}

TEST(Masker, MasksEmailAddressesAndUserNames) {
  ExpectMasked("MASKED_EMAIL1", {"ask <«a.b+c@mail.example.com»>.", "«12345@163.example»"});
  ExpectMasked("MASKED_USER1", {"/home/«al.b»/m and /data/home/«al.b».", "/Users/«张三»/m", R"(C:\Users\«Al Bo»\m)",
                                "«al»@box:/home/«al»$ ls /tmp/torchinductor_«al»"});
}

TEST(Masker, LeavesWhatADiagnosisNeeds) {
  for (const std::string_view text : {
           "max_num_batched_tokens=8192, max_tokens=16, tokenizer='acme/7b', MAX_PREFILL_TOKEN=4096",
           "#new-token: 2048, tiktoken: 0.12.0, eos_token='</s>', pad_token=<pad>, Unexpected token: foo",
           "api_key=None, hf_token=True, token=token, password=self.password, HF_TOKEN=, HF_TOKEN=<your token>",
           R"(--api-key "$API_KEY" --hf-token ${HF_TOKEN} --api-key --port 1; --api-key is needed)",
           "KeyError: 'model.layers.0.qkv', key=model.layers.12.self_attn, key: rope_scaling, ssl_keyfile=/k.pem",
           "invalid password: authentication failed. Authorization: required",
           R"(--limit-mm-per-prompt '{"image": 4}' -p "8000:8000" bad prompt: too long, stop_token_ids=[2])",
           "10.1.2.3:80 127.0.0.1 0.0.0.0 172.31.0.1 192.168.1.1 169.254.0.9 100.64.0.1 255.255.255.0 ::1 fe80::1",
           "CANN 8.2.0.1, 12.4.5.8, cudnn==91.1.0.70, Linux-5.10.0-182.0.0.95, 535.104.05.1, 1.2.3.4.5",
           "2025:01:02:03:04:05 0000:3b:00.0 2000:00:00.0 c10::Error",
           "vllm@0.11.1 vllm@0.9.0.dev git@example.com:a/b user@1000.service root@box:/# /root/.cache",
           "task-0123456789abcdef",
       }) {
    EXPECT_EQ(Masked(text), text);
  }
}

TEST(Masker, MasksASecretThatOnlyAnotherTextReveals) {
  Masker masker;
  masker.Learn({"--api-key open5esame"});
  EXPECT_EQ(Masked("unknown argument open5esame", masker), "unknown argument MASKED_SECRET");
}

}  // namespace
}  // namespace inferdiag::core
