#include "log/lines/decoder.h"

#include <utf8.h>
#include <zlib.h>

#include <iterator>
#include <new>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kBlockBytes = 64 * limits::kKiB;

}  // namespace

bool Decoder::Opening::Complete(std::string_view& chunk) {
  if (whole()) return false;
  const std::string_view taken = chunk.substr(0, 2 - bytes_.size());
  bytes_ += taken;
  chunk.remove_prefix(taken.size());
  return whole();
}

void Decoder::InflateEnd::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

Decoder::Inflater::Inflater(const Inflater& other) : unique_ptr(nullptr) {
  if (!other) return;
  auto copy = std::make_unique<z_stream>();
  if (inflateCopy(copy.get(), other.get()) != Z_OK) throw std::bad_alloc();
  reset(copy.release());
}

void Decoder::Feed(std::string_view chunk, Sink sink) {
  if (file_opening_.Complete(chunk)) {
    if (file_opening_.bytes() == "\x1F\x8B") StartInflating();
    Decompress(file_opening_.bytes(), sink);
  }
  for (size_t done = 0; done < chunk.size(); done += kBlockBytes) Decompress(chunk.substr(done, kBlockBytes), sink);
}

void Decoder::Finish(Sink sink) {
  if (!file_opening_.whole()) sink(file_opening_.bytes());
  if (!text_opening_.whole()) sink(text_opening_.bytes());
  damaged_ = damaged_ || inside_member_;
}

void Decoder::StartInflating() {
  constexpr int kGzipWrapper = 16;
  gzip_.reset(new z_stream{});
  if (inflateInit2(gzip_.get(), MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
}

void Decoder::Decompress(std::string_view chunk, Sink sink) {
  if (!gzip_) return Transcode(chunk, sink);
  std::string block(kBlockBytes, '\0');
  gzip_->next_in = reinterpret_cast<const Bytef*>(chunk.data());
  gzip_->avail_in = static_cast<uInt>(chunk.size());
  for (bool more = true; more && !damaged_;) {
    gzip_->next_out = reinterpret_cast<Bytef*>(block.data());
    gzip_->avail_out = kBlockBytes;
    const int status = inflate(gzip_.get(), Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    Transcode({block.data(), kBlockBytes - gzip_->avail_out}, sink);
    inside_member_ = status != Z_STREAM_END;
    damaged_ = status == Z_DATA_ERROR;
    more = gzip_->avail_in > 0 || (inside_member_ && gzip_->avail_out == 0);
    // Rotated logs are often joined with cat, which gives several members.
    if (!inside_member_) inflateReset(gzip_.get());
  }
}

void Decoder::Transcode(std::string_view chunk, Sink sink) {
  if (text_opening_.Complete(chunk)) {
    if (text_opening_.bytes() == "\xFF\xFE") encoding_ = Encoding::kUtf16Little;
    if (text_opening_.bytes() == "\xFE\xFF") encoding_ = Encoding::kUtf16Big;
    if (encoding_ == Encoding::kBytes) sink(text_opening_.bytes());
  }
  if (encoding_ == Encoding::kBytes) return sink(chunk);
  TranscodeUtf16(chunk, sink);
}

void Decoder::TranscodeUtf16(std::string_view chunk, Sink sink) {
  const std::string bytes = partial_character_.append(chunk);
  const size_t high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  std::u16string units;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<uint8_t>(bytes[at + high]) << 8U |
                                   static_cast<uint8_t>(bytes[at + 1 - high]));
  }
  // The first half of a surrogate pair waits for the second.
  const auto opens_pair = [](char16_t unit) { return (unit & 0xFC00U) == 0xD800U; };
  size_t whole = 0;
  while (whole < units.size() && (!opens_pair(units[whole]) || whole + 1 < units.size())) {
    whole += opens_pair(units[whole]) ? 2 : 1;
  }
  partial_character_ = bytes.substr(whole * 2);
  std::string text;
  utf8::unchecked::utf16to8(units.data(), units.data() + whole, std::back_inserter(text));
  sink(text);
}

}  // namespace inferdiag::core
