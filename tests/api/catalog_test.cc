#include "support.h"

namespace inferdiag::test {
namespace {

std::string FaultIn(const std::string& json) {
  return Refusal(INFERDIAG_BAD_RULES, [&] { return Builder().AddJson(json, "site.json").Check(); });
}

std::string FaultWith(const Json& fields) { return FaultIn(FileOf({RuleOf("toy-cause", fields)})); }

TEST(Catalog, NamesThePlaceAndTheCauseOfABadRule) {
  const std::string rule = "site.json: rules[toy-cause].";
  EXPECT_THAT(FaultIn("{\n\"schema\": 1,,}"), testing::AllOf(HasSubstr("site.json"), HasSubstr("line 2, column 13")));
  EXPECT_EQ(FaultIn(R"({"schema": 2})"), "site.json: schema: needs a later inferdiag");
  EXPECT_EQ(FaultIn("[]"), "site.json: the top level: must be an object");
  EXPECT_THAT(FaultIn(std::string(100'000, '[')), HasSubstr("not valid JSON"));
  EXPECT_THAT(FaultIn(FileOf({RuleOf("toy-cause"), RuleOf("toy-cause")})), HasSubstr("has the id of an earlier entry"));
  EXPECT_EQ(FaultWith({{"tilte", 1}}), rule + "tilte: is not a known key here");
  EXPECT_THAT(FaultWith({{"role", "culprit"}}), HasSubstr(rule + "role: \"culprit\" is not one of noise, cause"));
  EXPECT_THAT(FaultWith({{"patterns", {"open("}}}), HasSubstr(rule + "patterns[0]: is not an RE2 pattern"));
  EXPECT_THAT(FaultWith({{"patterns", {R"(\d+)"}}}), HasSubstr(rule + "patterns[0]: needs a literal"));
  EXPECT_THAT(FaultWith({{"patterns", {"toy-cause [‘']"}}}), HasSubstr("outside ASCII"));
  EXPECT_EQ(FaultWith({{"title", {{"zh", "x"}}}}), rule + "title.en: is missing; it must be a string");
  EXPECT_EQ(FaultWith({{"title", Both("{size}")}}), rule + "title: {size} is not captured by every pattern");
  EXPECT_EQ(FaultWith({{"sources", Json::array()}}), rule + "sources: needs at least one source");
  EXPECT_EQ(FaultWith({{"explains", {"nope"}}}), rule + "explains: nothing has the id \"nope\"");
}

TEST(Catalog, RefusesTooManyRulesBeforeReadingAny) {
  const Json file = {{"schema", 1}, {"rules", std::vector<int>(50'001)}};
  EXPECT_EQ(FaultIn(file.dump()), "site.json: rules: has more than the limit of 50000 entries");
}

TEST(Catalog, RunsTheExamples) {
  EXPECT_EQ(Builder().AddJson("\xEF\xBB\xBF" + FileOf({RuleOf("toy-cause")})).Check(), "ok: rules: 1, examples: 2\n");
  EXPECT_THAT(FaultWith({{"patterns", {"all is well"}}}),
              testing::AllOf(HasSubstr("examples.match[0]: the rule does not match"),
                             HasSubstr("examples.no_match[0]: the rule matches")));
  const Json examples = {{"match", {{{"log", "toy-cause 5"}, {"captures", {{"n", "6"}}}}}},
                         {"no_match", {{{"log", "x"}}}}};
  EXPECT_THAT(FaultWith({{"patterns", {R"(toy-cause (?P<n>\d))"}}, {"examples", examples}}),
              HasSubstr(R"({n} is "5", not "6")"));
}

TEST(Catalog, LetsASiteReplaceARuleAndKeepAnOldId) {
  const Catalog catalog =
      CatalogOf({RuleOf("internal-error", {{"patterns", {"KeyError"}}, {"aliases", {"old-name"}}})});
  EXPECT_EQ(Diagnosed("KeyError: 1\n", catalog)["status"], "diagnosed");
  EXPECT_EQ(Diagnosed("KeyError: 1\n", Catalog())["status"], "unrecognized");
  EXPECT_NE(catalog.knowledge_version(), Catalog().knowledge_version());
  EXPECT_EQ(Json::parse(catalog.Explain("old-name", {Format::kJson}))["rule"]["id"], "internal-error");
}

TEST(Catalog, LetsASiteAddADialect) {
  const Catalog catalog = Builder()
                              .AddJson(R"({"schema": 1, "prefixes": [
      {"id": "acme", "kind": "process", "pattern": "<<(?P<rank>\\d+)>> ", "examples": ["<<1>> hello"]}]})")
                              .Build();
  EXPECT_EQ(Diagnosed("<<6>> KeyError: 1\n", catalog)["root_cause"]["origin"]["rank"], 6);
}

TEST(Catalog, ExplainsACodeByNumberOrName) {
  for (const std::string code : {"507015", "acl_error_rt_aicore_exception"}) {
    EXPECT_THAT(Catalog().Explain(code), HasSubstr("507015: ACL_ERROR_RT_AICORE_EXCEPTION"));
  }
  EXPECT_THAT(Refusal(INFERDIAG_NOT_FOUND, [] { return Catalog().Explain("port-use"); }), HasSubstr("port-in-use"));
}

}  // namespace
}  // namespace inferdiag::test
