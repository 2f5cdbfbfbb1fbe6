#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace inferdiag::core {

// Decodes gzip and UTF-16, which it recognizes by their first bytes. All other bytes pass as they are.
class Decoder {
 public:
  using Sink = absl::FunctionRef<void(std::string_view)>;

  void Feed(std::string_view chunk, Sink sink);
  void Finish(Sink sink);

  // The gzip stream is corrupt or, once finished, cut short. What came before the damage was passed on.
  bool damaged() const { return damaged_; }

 private:
  // Holds back the first two bytes of a stream until both have come.
  class Opening {
   public:
    // Takes the bytes that are still missing off `chunk`. Returns true only in the call that completes the two.
    bool Complete(std::string_view& chunk);
    bool whole() const { return bytes_.size() == 2; }
    const std::string& bytes() const { return bytes_; }

   private:
    std::string bytes_;
  };

  struct InflateEnd {
    void operator()(z_stream_s* stream) const;
  };

  // A copy continues independently from the same position.
  struct Inflater : std::unique_ptr<z_stream_s, InflateEnd> {
    Inflater() = default;
    Inflater(const Inflater& other);
    Inflater& operator=(const Inflater&) = delete;
  };

  enum class Encoding { kBytes, kUtf16Little, kUtf16Big };

  void StartInflating();
  void Decompress(std::string_view chunk, Sink sink);
  void Transcode(std::string_view chunk, Sink sink);
  void TranscodeUtf16(std::string_view chunk, Sink sink);

  Opening file_opening_;
  Inflater gzip_;
  bool inside_member_ = false;
  bool damaged_ = false;

  Opening text_opening_;
  Encoding encoding_ = Encoding::kBytes;
  std::string partial_character_;
};

}  // namespace inferdiag::core
