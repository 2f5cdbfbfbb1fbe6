#include <algorithm>
#include <array>
#include <cstdint>

#include "mask/sensitive.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

using Kind = Sensitive::Kind;
using Octets = std::array<uint32_t, 4>;

std::optional<Octets> OctetsOf(std::string_view dotted) {
  const std::vector<std::string_view> parts = Split(dotted, '.');
  Octets octets{};
  if (parts.size() != octets.size()) return std::nullopt;
  for (size_t at = 0; at < octets.size(); ++at) {
    const int64_t number = ParseInteger(parts[at]).value_or(INT64_MAX);
    if (number > UINT8_MAX || (parts[at].size() > 1 && parts[at].starts_with('0'))) return std::nullopt;
    octets.at(at) = static_cast<uint32_t>(number);
  }
  return octets;
}

bool IsPublic(const Octets& octets) {
  struct Block {
    uint32_t first;
    uint32_t second;
    uint32_t bits;
  };
  // In order: unspecified, private, shared, loopback, link-local, two more private blocks, benchmarking, and multicast.
  // The last block also covers netmasks.
  constexpr auto kLocal = std::to_array<Block>({{0, 0, 8},
                                                {10, 0, 8},
                                                {100, 64, 10},
                                                {127, 0, 8},
                                                {169, 254, 16},
                                                {172, 16, 12},
                                                {192, 168, 16},
                                                {198, 18, 15},
                                                {224, 0, 3}});
  return std::ranges::none_of(kLocal, [&](const Block& block) {
    return (((octets[0] ^ block.first) << 8U | (octets[1] ^ block.second)) >> (16 - block.bits)) == 0;
  });
}

// Four dotted numbers are often the version of a driver or a wheel, so look at the text around them.
bool IsAddress(std::string_view before, const Octets& octets, std::string_view after) {
  constexpr size_t kContextBytes = 32;
  constexpr uint32_t kLargestInVersion = 30;
  static const auto& leads_address = *new Pattern(
      R"((?i)(?:://|ffff:|(?:(?:\b|_)ips?|addr(?:ess)?|hosts?|hostname|peer|nodes?|master|inet|ping|nameserver|nc -zv|)"
      R"((?:connect\w*|route|bind) (?:to|from))\b[\s=:"'\[(]*)$)");
  static const auto& ends_address = *new Pattern(R"(\]?:\d|<\d|['"], \d)");
  static const auto& leads_version =
      *new Pattern(R"((?i)(?:[=<>~]=|\bv|\.\d+-|linux-|(?:version|driver|firmware|cann|release)[\s=:"'(]*)$)");
  static const auto& ends_version = *new Pattern(R"(\+\w|-\d |-microsoft|\.?(?:rc|RC|post|dev|alpha|beta))");

  before.remove_prefix(before.size() - std::min(before.size(), kContextBytes));
  if (leads_address.OccursIn(before) || ends_address.MatchStartOf(after)) return true;
  if (leads_version.OccursIn(before) || ends_version.MatchStartOf(after)) return false;
  return std::max({octets[0], octets[1], octets[2]}) > kLargestInVersion;
}

void FindIpv4(std::string_view text, std::vector<Sensitive>& found) {
  static const auto& dotted = *new Pattern(R"(\d+(?:\.\d+){3,})");
  for (std::optional<Match> match = dotted.Find(text); match; match = dotted.Find(text, match->end)) {
    const Sensitive address{Kind::kAddress, match->begin, match->end};
    const std::optional<Octets> octets = OctetsOf(address.In(text));
    if (octets && IsPublic(*octets) && IsAddress(text.substr(0, address.begin), *octets, text.substr(address.end))) {
      found.push_back(address);
    }
  }
}

void FindEmails(std::string_view text, std::vector<Sensitive>& found) {
  static const auto& email = *new Pattern(R"(\w[\w.+-]*@(?:[A-Za-z][\w-]*|\d+)(?:\.[A-Za-z][\w-]*)*\.[A-Za-z]{2,}\b)");
  static const auto& other =
      *new Pattern(R"(git@.*|MASKED_SECRET@.*|.*\.(?:service|slice|scope|socket|so|py|log|txt|json|plt))");
  for (std::optional<Match> match = email.Find(text); match; match = email.Find(text, match->end)) {
    const Sensitive address{Kind::kEmail, match->begin, match->end};
    if (!other.MatchesAllOf(address.In(text))) found.push_back(address);
  }
}

void FindAll(Kind kind, const Pattern& pattern, std::string_view text, std::vector<Sensitive>& found) {
  for (std::optional<Match> match = pattern.Find(text); match; match = pattern.Find(text, match->end)) {
    const std::string_view it = match->groups.front().text;
    const Sensitive place = Sensitive::At(kind, text, it);
    if (it != "root") found.push_back(place);
    match->end = place.end;  // The text after the group may start the next match.
  }
}

}  // namespace

std::vector<Sensitive> FindIdentities(std::string_view text) {
  // Public IPv6 addresses, which are all in 2000::/3, and host names that contain an address, such as ec2-3-1-4-1.
  static const auto& address =
      *new Pattern(R"((?i)(?:^|[^\w:]|[g-z_]:)(?P<six>[23][\da-f]{3})"
                   R"((?:(?::[\da-f]{1,4}){7}|(?::[\da-f]{1,4}){1,6}::(?:[\da-f]{1,4}\b(?::[\da-f]{1,4}\b){0,5})?))|)"
                   R"(\bec2-(?P<four>\d+-\d+-\d+-\d+)\.)");
  // A user name in a home folder, in the name of a cache folder, or in a shell prompt.
  static const auto& user = *new Pattern(
      R"((?:/(?:home\d*|homes|[Uu]sers)/|/torchinductor_|/pytest-of-))"
      R"((?P<name>(?:\w|[\xC3-\xDF].|[\xE4-\xED]..)(?:[\w.@-]*\w|[\xC3-\xDF].|[\xE4-\xED]..)*)|)"
      R"(\\Users\\+(?P<windows>[^\\/\s"'`]+(?: [A-Z]\w*)?)|\b(?P<shell>[a-z][\w.-]*)@[\w.-]+(?::[~/]| [\w~.-]+\][$#]))");

  std::vector<Sensitive> found;
  FindIpv4(text, found);
  FindAll(Kind::kAddress, address, text, found);
  FindAll(Kind::kUser, user, text, found);
  FindEmails(text, found);
  return found;
}

}  // namespace inferdiag::core
