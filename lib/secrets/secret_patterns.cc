#include "secrets/secret_patterns.h"

#include "match/pattern.h"
#include "secrets/keyword_set.h"

namespace inferdiag::core {
namespace {

// These patterns are in the code and not in the knowledge, so that no rule file can turn one off.
struct SecretPattern {
  // The pattern is compiled and run only if the text contains one of these words, in any case. Most texts do not.
  std::vector<std::string_view> words;
  Pattern pattern;  // The first group that matched is the secret.
};

const std::vector<SecretPattern>& SecretPatterns() {
  static const auto& patterns = *new std::vector<SecretPattern>{
      {{"hf_", "api_org_", "gsk_", "r8_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "github_pat_", "dckr_pat_",
        "_live_", "wandb_v1_"},
       Pattern(
           R"((?:\b|_|\\n|%3D|%20)(?P<it>(?:hf|api_org|gsk|r8|gh[pousr]|npm|[sr]k_live)_[A-Za-z0-9]{20,}|(?:(?:github|dckr)_pat|wandb_v1)_[\w-]{20,}))")},
      {{"sk-", "nvapi-", "glpat-", "xai-", "xox", " ms-", "=ms-", "pypi-age"},
       Pattern(
           R"((?:\b|_|\\n|%3D|%20)(?P<it>(?:sk|nvapi|glpat|xai|xox[abprs])-[\w*-]{16,}|ms-[0-9a-f]{8}-[0-9a-f-]{27}|pypi-AgE[\w-]+))")},
      {{"akia", "asia", "ltai", "akid", "aiza", "ya29.", "eyj"},
       Pattern(
           R"((?:\b|_|\\n|%3D|%20)(?P<it>(?:AKIA|ASIA)[A-Z0-9]{16}|(?:LTAI|AKID)[A-Za-z0-9]{12,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|eyJ[\w-]{8,}\.[\w.-]{8,}))")},
      {{"authorization"},
       Pattern(
           R"((?i)\bauthorization\\*["']?\]?(?: *[:=]|,) *b?\\*["']?)"
           R"((?:(?:bearer|basic|token|api-?key|negotiate|digest) +(?P<it>[\w.~+/=-]+)|(?P<other>[\w.~+/=-]*\d[\w.~+/=-]*)))")},
      {{"bearer "}, Pattern(R"((?i)\bbearer +(?P<it>[\w.~+/=-]*[\d_-][\w.~+/=-]*))")},
      {{"cookie:"}, Pattern(R"((?i)(?:^|[\s"'])(?:set-)?cookie: *(?P<it>[\w-]+=[^"'\n]+))")},
      // A password in a URL may contain a slash. Then it must not start with digits alone, or it would be a port and a
      // path.
      {{"@"},
       Pattern(R"(://(?P<it>[^\s/:@"'`]*:(?:[^\s/"'`]+|\d*[^\s\d/"'`][^\s"'`]*)|[\w-]{16,})@|)"
               R"((?:^|[\s="'])(?P<other>[\w.-]+:[^\s/@"'`:]+)@(?:tcp\(|[\w.-]+:\d))")},
      {{"signature=", "credential=", "token=", "keyid=", "pair-id=", "sig=", "key=", "policy=", "%3d"},
       Pattern(R"((?i)(?:[?&;]|\\u0026|%26)(?:[\w-]*(?:signature|credential|token|accesskeyid)|sig|key|)"
               R"(auth_key|policy|key-pair-id)(?:=|%3D)(?P<it>[^\s&"'`\\)>]+))")},
      {{"hook", "api.telegram.org"},
       Pattern(R"((?:hooks\.slack\.com/\w+|/(?:web)?hooks?(?:b2)?|api\.telegram\.org)/(?P<it>[\w/@:.-]{16,}))")},
      {{"private key"}, Pattern(R"((?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*(?P<it>.+?)\s*(?:-----END|$))")},
      // Programs that take a password after a one-letter flag, or with no flag.
      {{"curl", "login", "sshpass", "mysql", "redis-cli", "mongo", "ipmitool", "htpasswd"},
       Pattern(
           R"(\bcurl\b[^\n]* (?:-u|-U|--user|--proxy-user) *["']?(?P<it>[^\s:"']+:[^\s"']+)|)"
           R"((?:\b(?:login|mongo\w*)\b[^\n]* -p +|\bsshpass +-p *|\bmysql\w*\b[^\n]* -p|\bredis-cli\b[^\n]* -a +|\bipmitool\b[^\n]* -P +|)"
           R"(\bwandb login +(?:--\w+ +)?|\bhtpasswd +-\w*b\w* +\S+ +\S+ +)(?:'(?P<quoted>[^'\n]+)|"(?P<double>[^"\n$]+)|(?P<bare>[^\s"'$-][^\s"']*)))")},
      {{"--password-stdin", "chpasswd", "sudo -s"},
       Pattern(
           R"(\b(?:echo|printf) +(?:-\w +)?["']?(?P<it>[^\s"'$|]+)["']? *\|[^\n]*(?:--password-stdin|chpasswd|sudo -S))")},
      {{"-hft ", "--auth"}, Pattern(R"((?:^| )(?:-hft +|--auth[ =]["']?[^\s:"']+:)(?P<it>[^\s"'$]+))")},
      {{"auth=", "auth("}, Pattern(R"((?i)auth=?\(["'][^"'\n]*["'], *["'](?P<it>[^"'\n]+))")},
      {{"密码", "口令", "密钥", "秘钥", "令牌"},
       Pattern(R"((?:密码|口令|密钥|秘钥|令牌)["']? *(?:[:=]|：|是|为)(?:[: ]|：)*["']?(?P<it>[!#-&(-~]{4,}))")},
  };
  return patterns;
}

// Each keyword's flag is the bit of its pattern, so there can be at most 32 patterns.
KeywordSet KeywordsOf(const std::vector<SecretPattern>& patterns) {
  KeywordSet keywords;
  for (size_t index = 0; index < patterns.size(); ++index) keywords.Add(patterns[index].words, 1U << index);
  return keywords;
}

}  // namespace

std::vector<std::string_view> FindSecretsByPattern(std::string_view text) {
  static const auto& keywords = *new KeywordSet(KeywordsOf(SecretPatterns()));
  std::vector<std::string_view> found;
  for (uint32_t index = 0, flags = keywords.FlagsIn(text); flags != 0; ++index, flags >>= 1U) {
    if ((flags & 1U) == 0) continue;
    const Pattern& pattern = SecretPatterns()[index].pattern;
    for (std::optional<Match> match = pattern.Find(text); match; match = pattern.Find(text, match->end)) {
      if (!match->groups.empty()) found.push_back(match->groups.front().text);
    }
  }
  return found;
}

}  // namespace inferdiag::core
