#include "rules/normalize_message.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"

// A message is split into terms, such as a path or a dotted name. Each term is then split into words.
namespace inferdiag::core {
namespace {

// The rest of a long message is mostly a dump of values.
constexpr size_t kMostWords = 24;
constexpr size_t kMostWordsAfterLocation = 2;
constexpr size_t kShortestId = 8;
constexpr std::string_view kDigits = "0123456789";

// Each vocabulary is in lower case, with a space on both sides of every word.
constexpr std::string_view kBeforeCode =
    " arch architecture capability code compute err errcode errno error errorcode exitcode result ret retcode "
    "returncode"
    " signal sm so status xid ";
constexpr std::string_view kBeforeName = " host hostname id job node peer pod req request uid ";
constexpr std::string_view kNumbered =
    " arg attn buf card core cp cuda davinci dev device dp enp ens ep eth expert gpu hip host ib layer node npu pid "
    "pod pp"
    " proc process python rank req request s shard stream task thread tid tmp tp u worker ";
constexpr std::string_view kUnits =
    " am b byte bytes g gb gi gib h hour hours k kb ki kib m mb mi mib milliseconds min minute minutes ms pm s sec "
    "second"
    " seconds secs tb tib us utc ";
constexpr std::string_view kCalendar = " apr aug dec feb fri jan jul jun mar may mon nov oct sat sep sun thu tue wed ";
constexpr std::string_view kSourceTypes = " c cc cpp cu cuh go h hip hpp m py rs ";

bool IsAmong(std::string_view word, std::string_view vocabulary) {
  return vocabulary.find(" " + Lower(word) + " ") != std::string_view::npos;
}

bool IsAscii(char byte) { return absl::ascii_isascii(byte); }
bool HasDigit(std::string_view text) { return text.find_first_of(kDigits) != std::string_view::npos; }

bool IsInTerm(char byte) {
  return absl::ascii_isalnum(byte) || std::string_view(R"(_-.:/\~@%+?&)").find(byte) != std::string_view::npos;
}

// Calls `take` for each longest run of bytes that `belongs` accepts.
template <typename Belongs, typename Take>
void ForEachRun(std::string_view text, Belongs belongs, Take take) {
  const auto* begin = std::find_if(text.begin(), text.end(), belongs);
  while (begin != text.end()) {
    const auto* end = std::find_if_not(begin, text.end(), belongs);
    take(std::string_view(begin, end));
    begin = std::find_if(end, text.end(), belongs);
  }
}

// A hash, a pointer or a random name.
bool IsId(std::string_view word) {
  if (word.size() < kShortestId) return false;
  if (std::ranges::all_of(word, absl::ascii_isxdigit) || word.starts_with("0x")) return true;
  size_t numbers = 0;
  ForEachRun(word, absl::ascii_isdigit, [&](std::string_view /*number*/) { ++numbers; });
  return numbers >= 3;
}

bool HoldsId(std::string_view term) {
  bool found = false;
  ForEachRun(term, absl::ascii_isalnum, [&](std::string_view word) { found = found || IsId(word); });
  return found && !term.starts_with("_Z");  // A mangled symbol.
}

// A URL, an IPv6 or PCI address, or a host with its port.
bool IsAddress(std::string_view term) {
  const auto in_ipv6 = [](char byte) { return absl::ascii_isxdigit(byte) || byte == ':' || byte == '.'; };
  if (term.find("://") != std::string_view::npos) return true;
  if (std::ranges::count(term, ':') >= 2 && std::ranges::all_of(term, in_ipv6)) return true;
  const size_t colon = term.rfind(':');
  if (colon == std::string_view::npos || !ParseInteger(term.substr(colon + 1))) return false;
  const std::string_view host = term.substr(0, colon);
  const std::string_view last_label = host.substr(host.rfind('.') + 1);
  return term.size() - colon > 4 && !IsAmong(last_label, kSourceTypes) && !IsAmong(last_label, kBeforeCode);
}

// The line number in a source location: "12" for "ops.cu:12:5".
std::optional<std::string_view> SourceLineIn(std::string_view term) {
  const std::vector<std::string_view> parts = Split(term, ':');
  const size_t dot = parts[0].rfind('.');
  if (parts.size() < 2 || dot == std::string_view::npos || !ParseInteger(parts[1])) return std::nullopt;
  return IsAmong(parts[0].substr(dot + 1), kSourceTypes) ? std::optional(parts[1]) : std::nullopt;
}

std::string_view WithoutFolders(std::string_view term) {
  const std::string_view name = term.substr(term.find_last_of(R"(/\)") + 1);
  return name.starts_with("tmp") && name.size() < term.size() ? "" : name;
}

class MessageNormalizer {
 public:
  // Text outside ASCII, such as Chinese, is kept unchanged.
  void AddText(std::string_view text) {
    while (!text.empty()) {
      const bool ascii = IsAscii(text.front());
      const auto* end = std::ranges::find_if(text, [&](char byte) { return IsAscii(byte) != ascii; });
      const std::string_view run(text.begin(), end);
      if (ascii) {
        ForEachRun(run, IsInTerm, [&](std::string_view term) { AddTerm(Trim(term, R"(.:/\)")); });
      } else {
        Keep(run);
        if (run.find("错误码") != std::string_view::npos) last_ = "code";
      }
      text.remove_prefix(run.size());
    }
  }

  std::string Take() && {
    // "ops.cu:12: fatal error" says nothing but its location, so the line number is kept.
    if (line_ && words_ - words_before_line_ <= kMostWordsAfterLocation) Keep(*line_);
    return std::move(result_);
  }

 private:
  void AddTerm(std::string_view term) {
    const bool is_name = IsAmong(last_, kBeforeName) && (HasDigit(term) || term.find('-') != std::string_view::npos);
    if (is_name || IsAddress(term) || HoldsId(WithoutFolders(term))) return DropNumber();
    const std::string_view unsigned_term = Trim(term, "+-");
    if (unsigned_term.find_first_of(kDigits) == 0) {
      if (ParseNumber(term) || ParseInteger(term)) return AddWord(unsigned_term);
      last_ = {};  // A date or a size is not an error code, even after "error".
    }
    ForEachRun(WithoutFolders(term), absl::ascii_isalnum, [&](std::string_view word) { AddWord(word); });
    if (const std::optional<std::string_view> line = SourceLineIn(WithoutFolders(term))) {
      line_ = line;
      words_before_line_ = words_;
    }
  }

  void AddWord(std::string_view word) {
    if (!absl::ascii_isalpha(word.front())) return IsAmong(last_, kBeforeCode) ? Keep(word) : DropNumber();
    if ((after_number_ && IsAmong(word, kUnits)) || IsAmong(word, kCalendar)) return DropNumber();
    if (word == "is" && IsAmong(last_, kBeforeCode)) return;

    const std::string_view stem = word.substr(0, word.find_last_not_of(kDigits) + 1);
    const bool padded = absl::ascii_islower(word.front()) && word.substr(stem.size()).starts_with('0');  // dgx07
    Keep(padded || IsAmong(stem, kNumbered) ? stem : word);
  }

  void Keep(std::string_view word) {
    if (++words_ <= kMostWords) result_.append(result_.empty() ? "" : " ").append(word);
    last_ = word;
    after_number_ = false;
  }

  void DropNumber() {
    last_ = {};
    after_number_ = true;
  }

  std::string result_;
  size_t words_ = 0;
  std::string_view last_;  // The previous word, if it was kept.
  bool after_number_ = false;
  std::optional<std::string_view> line_;  // The line number of the last source location.
  size_t words_before_line_ = 0;
};

}  // namespace

std::string NormalizeMessage(std::string_view text) {
  constexpr size_t kMostBytes = 2048;
  MessageNormalizer normalizer;
  normalizer.AddText(Head(text, kMostBytes));
  return std::move(normalizer).Take();
}

}  // namespace inferdiag::core
