#pragma once

#include <array>

#include "base/language.h"
#include "result/report.h"

// The fixed words of the text format. Filled() puts a value for each "{}".
namespace inferdiag::core::phrases {

inline constexpr Phrase kWhy{"why", "原因"};
inline constexpr Phrase kCode{"code", "错误码"};
inline constexpr Phrase kKnownIssue{"known bug", "已知问题"};
inline constexpr Phrase kHang{"hang", "卡住"};
inline constexpr Phrase kLastProgress{"progress", "最后进展"};
inline constexpr Phrase kFollowed{"effects", "连带错误"};
inline constexpr Phrase kFix{"fix {}", "方案 {}"};
inline constexpr Phrase kStep{"next {}", "排查 {}"};
inline constexpr Phrase kCost{" (Cost: {}.)", "（代价：{}）"};
inline constexpr Phrase kRun{"run: ", "执行："};
inline constexpr Phrase kCheck{"check: ", "确认："};
inline constexpr Phrase kRuledOut{"no help", "无效做法"};
inline constexpr Phrase kExperiment{"try", "试验"};
inline constexpr Phrase kExperimentsIntro{"As an experiment, turn off one feature at a time:",
                                          "作为试验，每次只关闭一项功能："};
inline constexpr Phrase kOtherFailure{"also", "其他错误"};
inline constexpr Phrase kNote{"note", "备注"};
inline constexpr Phrase kSetup{"setup", "环境"};
inline constexpr Phrase kCommand{"with fix 1: ", "按方案 1 修正："};
inline constexpr Phrase kSource{"source", "依据"};
inline constexpr Phrase kFailedFirst{"first", "最先失败"};
inline constexpr Phrase kFellSilent{"silent", "再无输出"};
inline constexpr Phrase kFailedToo{"failed", "同样失败"};
inline constexpr Phrase kLostPeer{"lost peer", "失去对端"};
inline constexpr Phrase kDiffers{"differs", "节点差异"};

inline constexpr Phrase kOnHost{"{} on {}", "{}（{}）"};
inline constexpr Phrase kNotSet{"not set", "未设置"};
inline constexpr Phrase kOthers{"{} more", "另外 {} 个"};
inline constexpr Phrase kLastLineAt{"last line, {}", "最后一行，{}"};
inline constexpr Phrase kLine{"line {}", "第 {} 行"};
inline constexpr Phrase kFirstIn{"first in {}", "最先出现于 {}"};
inline constexpr Phrase kFrom{"from {}", "来自 {}"};
inline constexpr Phrase kQuantization{"quantization ", "量化 "};
inline constexpr Phrase kRank{"rank {}", "rank {}"};
inline constexpr Phrase kDevice{"device {}", "设备 {}"};
inline constexpr Phrase kHost{"host {}", "主机 {}"};
inline constexpr Phrase kContainer{"container {}", "容器 {}"};
inline constexpr Phrase kTimes{"{} times", "共 {} 次"};
inline constexpr Phrase kMore{"and {} more; see --format json", "另有 {} 条，见 --format json"};
inline constexpr Phrase kSeconds{"no progress for {} s", "{} 秒没有进展"};
inline constexpr Phrase kFixedIn{"fixed in {}", "已在 {} 修复"};
inline constexpr Phrase kComma{", ", "，"};
inline constexpr Phrase kSemicolon{"; ", "；"};
inline constexpr Phrase kNoFailure{"no failure was found", "未发现故障"};
inline constexpr Phrase kRestartHelps{"a restart may help", "重启可能有效"};
inline constexpr Phrase kRestartIsFutile{"a restart will not help", "重启无效"};
inline constexpr Phrase kSeeAlso{"more: inferdiag explain {}", "详情：inferdiag explain {}"};

// Each in the order of its enumeration. An empty phrase is left out.
inline constexpr auto kStatuses = std::to_array<Phrase>({{"diagnosed", "已定位"},
                                                         {"no rule explains this error", "没有规则能解释该错误"},
                                                         {"the cause is not in this text", "根因不在这段文本中"},
                                                         {"no failure", "无故障"},
                                                         {"inconclusive", "无法判断"}});
inline constexpr auto kConfidences =
    std::to_array<Phrase>({{"certain", "确定"}, {"likely", "很可能"}, {"possible", "有可能"}});
inline constexpr auto kOutcomes =
    std::to_array<Phrase>({{"", ""},
                           {"the engine died", "引擎已退出"},
                           {"the engine hung", "引擎卡住"},
                           {"the engine runs impaired", "引擎带故障运行"},
                           {"a request failed", "请求失败"},
                           {"the engine recovered", "引擎已恢复"},
                           {"the engine is running", "引擎正在运行"},
                           {"the engine was stopped", "引擎已正常停止"},
                           {"the text ends before the engine is ready", "文本结束时引擎尚未就绪"}});
inline constexpr auto kPhases = std::to_array<Phrase>({{"", ""},
                                                       {"while starting", "启动阶段"},
                                                       {"while loading the model", "加载模型阶段"},
                                                       {"while warming up", "预热阶段"},
                                                       {"while serving", "服务阶段"},
                                                       {"while shutting down", "退出阶段"}});

static_assert(kStatuses.size() == NamesOf(Status{}).size() && kConfidences.size() == NamesOf(Confidence{}).size() &&
              kOutcomes.size() == NamesOf(Outcome{}).size() && kPhases.size() == NamesOf(Phase{}).size());

inline std::string Filled(std::string_view phrase, std::initializer_list<std::string_view> values) {
  std::string filled;
  for (const std::string_view value : values) {
    const size_t blank = phrase.find("{}");
    filled.append(phrase.substr(0, blank)).append(value);
    phrase.remove_prefix(blank + 2);
  }
  return filled.append(phrase);
}

}  // namespace inferdiag::core::phrases
