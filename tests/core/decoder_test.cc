#include "log/lines/decoder.h"

#include <gmock/gmock.h>
#include <zlib.h>

namespace inferdiag::core {
namespace {

using namespace std::string_literals;

std::string Gzip(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

struct Decoded {
  std::string text;
  bool damaged;
};

class DecoderTest : public testing::TestWithParam<size_t> {
 protected:
  static Decoded Decode(std::string_view bytes) {
    Decoder decoder;
    std::string text;
    const auto keep = [&](std::string_view part) { text += part; };
    for (size_t at = 0; at < bytes.size(); at += GetParam()) decoder.Feed(bytes.substr(at, GetParam()), keep);
    decoder.Finish(keep);
    return {text, decoder.damaged()};
  }
};

INSTANTIATE_TEST_SUITE_P(ChunkSizes, DecoderTest, testing::Values(1, 3, 1 << 20));

TEST_P(DecoderTest, PassesOtherBytesAsTheyAre) {
  for (const std::string& bytes : {""s, "a"s, "\x1F"s, "\xB4\xED\xCE\xF3 in GBK\0"s})
    EXPECT_EQ(Decode(bytes).text, bytes);
}

TEST_P(DecoderTest, ReadsEveryGzipMember) {
  const std::string large(300'000, 'x');
  const Decoded decoded = Decode(Gzip("one\n") + Gzip(large) + Gzip("three\n"));
  EXPECT_EQ(decoded.text, "one\n" + large + "three\n");
  EXPECT_FALSE(decoded.damaged);
}

TEST_P(DecoderTest, KeepsWhatComesBeforeACut) {
  const std::string packed = Gzip("one\ntwo\n");
  const Decoded decoded = Decode(packed.substr(0, packed.size() - 4));
  EXPECT_EQ(decoded.text, "one\ntwo\n");
  EXPECT_TRUE(decoded.damaged);
}

TEST_P(DecoderTest, SaysThatGzipIsCorrupt) { EXPECT_TRUE(Decode("\x1F\x8B not gzip at all").damaged); }

TEST_P(DecoderTest, ReadsUtf16WithAMark) {
  EXPECT_EQ(Decode("\xFF\xFEo\0\x19\x95\x3D\xD8\x00\xDE"s).text, "o错😀");
  EXPECT_EQ(Decode(Gzip("\xFE\xFF\0o\x95\x19"s)).text, "o错");
}

}  // namespace
}  // namespace inferdiag::core
