#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/language.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Every fixed text of the output. The text of a rule is in its rule file instead.
namespace messages {

// Puts the values in place of the "{}" marks.
inline std::string Filled(std::string_view message, std::initializer_list<std::string_view> values) {
  std::string filled;
  for (const std::string_view value : values) {
    const size_t mark = message.find("{}");
    filled.append(message.substr(0, mark)).append(value);
    message.remove_prefix(mark + 2);
  }
  return filled.append(message);
}

// Punctuation, and lists that are cut short.
inline constexpr Message kComma{", ", "，"};
inline constexpr Message kSemicolon{"; ", "；"};
inline constexpr Message kColon{": ", "："};
inline constexpr Message kInBrackets{" ({})", "（{}）"};
inline constexpr Message kAndMore{"and {} more", "另有 {} 项"};
inline constexpr Message kMoreInJson{"and {} more; see --format json", "另有 {} 条，详见 --format json"};
inline constexpr Message kMoreNodes{"{} and {} more", "{} 及另外 {} 个"};

// Labels in the terminal, as in "= why:". Up to 8 columns keep the texts beside them aligned.
inline constexpr Message kWhy{"why", "原因"};
inline constexpr Message kCode{"code", "错误码"};
inline constexpr Message kKnownIssue{"known bug", "已知问题"};
inline constexpr Message kHang{"hang", "卡住"};
inline constexpr Message kProgress{"progress", "最后进展"};
inline constexpr Message kEffects{"effects", "连带错误"};
inline constexpr Message kFix{"fix {}", "方案 {}"};
inline constexpr Message kStep{"next {}", "排查 {}"};
inline constexpr Message kRuledOut{"no help", "无效做法"};
inline constexpr Message kExperiment{"try", "可尝试"};
inline constexpr Message kOtherFailure{"also", "其他错误"};
inline constexpr Message kNote{"note", "备注"};
inline constexpr Message kSetup{"setup", "环境"};
inline constexpr Message kSource{"source", "依据"};
inline constexpr Message kFailedFirst{"first", "最先失败"};
inline constexpr Message kFellSilent{"silent", "停止输出"};
inline constexpr Message kFailedToo{"failed", "同样失败"};
inline constexpr Message kLostPeer{"lost peer", "对端失联"};
inline constexpr Message kDiffers{"differs", "节点差异"};
inline constexpr Message kRanking{"ranking", "排序"};
inline constexpr Message kCandidate{"candidate {}", "候选 {}"};
inline constexpr Message kDetails{"details", "详情"};
inline constexpr Message kRules{"rules", "规则"};
inline constexpr Message kNodes{"nodes", "节点"};
inline constexpr Message kMemory{"memory", "显存"};
inline constexpr Message kSkipped{"skipped", "未检查"};
inline constexpr Message kSimilar{"similar", "相近名称"};
inline constexpr Message kSilicon{"silicon", "芯片"};
inline constexpr Message kToolkit{"toolkit", "工具链"};
inline constexpr Message kEngine{"engine", "引擎"};
inline constexpr Message kStatus{"status", "状态"};
inline constexpr Message kEngines{"engines", "引擎"};
inline constexpr Message kDevices{"devices", "设备"};
inline constexpr Message kAlsoIn{"also in", "其他文件"};

// Headings of sections and of columns in Markdown and HTML.
inline constexpr Message kCauseHeading{"Cause", "原因"};
inline constexpr Message kDecisiveErrorHeading{"The decisive error", "关键错误"};
inline constexpr Message kSymptomHeading{"What the log shows", "日志中的现象"};
inline constexpr Message kFixesHeading{"Fixes", "解决方案"};
inline constexpr Message kNextStepsHeading{"Next steps", "排查步骤"};
inline constexpr Message kProcessesHeading{"Processes", "各进程"};
inline constexpr Message kContextHeading{"The evidence in context", "证据及上下文"};
inline constexpr Message kDifferencesHeading{"Differences between nodes", "节点间的差异"};
inline constexpr Message kEffectsHeading{"Errors that follow from it", "连带错误"};
inline constexpr Message kOtherFailuresHeading{"Other failures", "其他错误"};
inline constexpr Message kNotesHeading{"Notes", "备注"};
inline constexpr Message kEnvironmentHeading{"Environment", "环境"};
inline constexpr Message kSourcesHeading{"Sources", "依据"};
inline constexpr Message kRankingHeading{"Ranking", "候选错误的排序"};
inline constexpr Message kMemoryHeading{"Memory", "显存"};
inline constexpr Message kNodesHeading{"Nodes", "节点"};
inline constexpr Message kSkippedHeading{"Not checked", "未检查的项目"};
inline constexpr Message kCorrectedHeading{"Corrected command", "修正后的命令"};
inline constexpr Message kCausesHeading{"Causes", "故障原因"};
inline constexpr Message kUnreadableHeading{"Files that could not be read", "未能读取的文件"};
inline constexpr Message kHealthyHeading{"Files with no failure found", "未发现故障的文件"};
inline constexpr Message kCompatibilityHeading{"Compatibility", "兼容性"};
inline constexpr Message kSimilarHeading{"Similar names", "相近的名称"};
inline constexpr Message kModelHeading{"Model", "模型"};
inline constexpr Message kShapeHeading{"Shape", "结构"};
inline constexpr Message kProcessHeading{"Process", "进程"};
inline constexpr Message kPartHeading{"What happened", "状况"};
inline constexpr Message kWhenHeading{"When", "时间"};
inline constexpr Message kWhereHeading{"Where", "位置"};
inline constexpr Message kProgressHeading{"Last progress", "最后进展"};
inline constexpr Message kLineHeading{"Line", "日志"};
inline constexpr Message kNameHeading{"Name", "名称"};
inline constexpr Message kValuesHeading{"Values", "取值"};
inline constexpr Message kWhyItMattersHeading{"Why it matters", "影响"};
inline constexpr Message kNodeHeading{"Node", "节点"};
inline constexpr Message kDeviceHeading{"Device", "设备"};
inline constexpr Message kDevicesHeading{"Devices", "设备"};
inline constexpr Message kArchitectureHeading{"Architecture", "架构"};
inline constexpr Message kEnginesHeading{"Engines", "引擎"};
inline constexpr Message kFilesHeading{"Files", "文件数"};
inline constexpr Message kExampleHeading{"Example", "示例"};
inline constexpr Message kFixHeading{"Fix", "方案"};

// The footer of Markdown and HTML.
inline constexpr Message kMadeBy{"Made by inferdiag, with knowledge {}.", "由 inferdiag 生成，知识库版本 {}。"};
inline constexpr Message kMasked{" Secrets, free text, public addresses and user names are masked.",
                                 "密钥、自由文本、公网地址和用户名已脱敏。"};
inline constexpr Message kNotMasked{" Nothing is masked.", "内容未脱敏。"};

// Processes and places.
inline constexpr Message kRank{"rank {}", "rank {}"};
inline constexpr Message kDevice{"device {}", "设备 {}"};
inline constexpr Message kHost{"host {}", "主机 {}"};
inline constexpr Message kContainer{"container {}", "容器 {}"};
inline constexpr Message kOnHost{"{} on {}", "{}（{}）"};
inline constexpr Message kLine{"line {}", "第 {} 行"};
inline constexpr Message kLastLineAt{"last line, {}", "最后一行，{}"};
inline constexpr Message kFirstIn{"first in {}", "最先出现于 {}"};
inline constexpr Message kFrom{"from {}", "来自 {}"};

// Findings and their fixes. Where there are two forms, the one that ends in OnPage is for Markdown and HTML.
inline constexpr Message kCost{" (Cost: {}.)", "（代价：{}）"};
inline constexpr Message kCostOnPage{"Cost: {}.", "代价：{}。"};
inline constexpr Message kRun{"run: ", "执行："};
inline constexpr Message kRunOnPage{"Run:", "执行："};
inline constexpr Message kCheck{"check: ", "确认："};
inline constexpr Message kCheckOnPage{"Check:", "确认："};
inline constexpr Message kWithFirstFix{"with fix 1: ", "按方案 1 修正："};
inline constexpr Message kWithFirstFixOnPage{"The launch, with the first fix:", "按第一个方案修正后的启动命令："};
inline constexpr Message kRuledOutOnPage{"What will not help:", "无效做法："};
inline constexpr Message kKnownIssueOnPage{"Known bug", "已知问题"};
inline constexpr Message kFixedIn{"fixed in {}", "已在 {} 中修复"};
inline constexpr Message kExperimentsIntro{"As an experiment, turn off one feature at a time:",
                                           "逐项关闭以下功能，每次只关一项，以缩小范围："};
inline constexpr Message kTimes{"{} times", "共 {} 次"};
inline constexpr Message kSeeAlso{"more: inferdiag explain {}", "详情：inferdiag explain {}"};
inline constexpr Message kQuantization{"quantization ", "量化 "};
inline constexpr Message kNotSet{"not set", "未设置"};
inline constexpr Message kNone{"none", "无"};

// A diagnosis.
inline constexpr Message kNoFailure{"no failure was found", "未发现故障"};
inline constexpr Message kNoProgressFor{"no progress for {} s", "{} 秒没有进展"};
inline constexpr Message kRestartHelps{"a restart may help", "重启可能有效"};
inline constexpr Message kRestartDoesNotHelp{"a restart will not help", "重启无效"};
inline constexpr Message kCandidates{"the candidates for the root cause, best first",
                                     "根因的候选错误，最可能的排在最前"};
inline constexpr Message kNoCandidates{"no error was a candidate", "没有候选错误"};
inline constexpr Message kPriorityAndDisposition{"priority: {}; disposition: {}", "优先级：{}；结果：{}"};
inline constexpr Message kOtherRules{"Other rules that matched this error, and why they lost:",
                                     "匹配到该错误的其他规则，及其落选原因："};
inline constexpr Message kAxisByTime{"Time since the top process failed or last printed, on a logarithmic scale.",
                                     "以最上方进程出错或最后输出的时刻为零点，对数刻度。"};
inline constexpr Message kAxisByLine{
    "Line numbers, on a logarithmic scale around the line where the top process failed or last printed.",
    "行号，以最上方进程出错或最后输出的一行为中心，对数刻度。"};
inline constexpr Message kAxisByLinesOfFiles{
    "Line numbers, each in its own file. The lines have no times, so they do not show which process was earlier.",
    "各自文件中的行号。日志中没有时间，因此无法据此判断进程的先后。"};

// A preflight.
inline constexpr Message kCorrected{"corrected command:", "修正后的命令："};
inline constexpr Message kIfDeviceIs{"if the device is {}: {}", "如果设备是 {}：{}"};
inline constexpr Message kOnNodes{"on {}: {}", "节点 {}：{}"};
inline constexpr Message kLikewiseOn{" (likewise on {})", "（节点 {} 也是如此）"};
inline constexpr Message kNotInspected{"not inspected: {}", "未能检查：{}"};
inline constexpr Message kWithoutAccelerator{"no accelerator", "无加速卡"};
inline constexpr Message kLeastFree{"at least {} free", "至少空闲 {}"};
inline constexpr Message kRanks{"ranks {} to {}", "rank {} 至 {}"};
inline constexpr Message kNeeds{"needs {} of {}", "需要 {}，可用 {}"};
inline constexpr Message kNeedsAtLeast{"needs at least {} of {}", "至少需要 {}，可用 {}"};
inline constexpr Message kOverhead{"overhead", "运行开销"};
inline constexpr Message kRequest{"KV cache for one full request", "单个完整请求的 KV 缓存"};
inline constexpr Message kSpare{"further KV cache", "其余 KV 缓存"};
inline constexpr Message kInUse{"in use already", "已被占用"};
inline constexpr Message kBudget{"the engine's budget", "引擎的显存预算"};
inline constexpr Message kBeyond{"beyond the device", "超出设备容量"};

// A compatibility query.
inline constexpr Message kNative{"{} computes in {} natively", "{} 原生支持 {} 计算"};
inline constexpr Message kNotNative{"{} has no {} arithmetic", "{} 没有 {} 运算指令"};
inline constexpr Message kNativeUnknown{"no source says whether {} computes in {}", "没有资料说明 {} 是否支持 {} 计算"};
inline constexpr Message kUseInstead{"; use {}", "；请改用 {}"};
inline constexpr Message kEngineUnknown{"it is not known whether {} supports this on this device",
                                        "不清楚 {} 在此设备上是否支持"};
inline constexpr Message kNameAnEngine{"this depends on the engine, so name one", "这取决于引擎，请指定引擎"};
inline constexpr Message kNothingKnown{"nothing is known about this", "没有相关资料"};
inline constexpr Message kVersionAssumed{" (assuming {} {}, the newest known)", "（按已知的最新版本 {} {} 判断）"};
inline constexpr Message kDeviceUnknown{"\"{}\" is not in the device catalogue", "设备目录中没有“{}”"};
inline constexpr Message kReadingsDiffer{"\"{}\" names several chips, which differ: ",
                                         "“{}”对应多种芯片，结论各不相同："};
inline constexpr Message kIsNative{"native", "原生支持"};
inline constexpr Message kIsNotNative{"not native", "不支持"};
inline constexpr Message kUnknown{"unknown", "未知"};

// Devices and models.
inline constexpr Message kFree{"{} free", "空闲 {}"};
inline constexpr Message kNoAccelerator{"no accelerator was found", "未发现加速卡"};
inline constexpr Message kNoneVisible{"no accelerator is visible", "没有可见的加速卡"};
inline constexpr Message kHiddenDevices{"{} more hidden by a visible-devices variable",
                                        "另有 {} 个设备被控制设备可见性的环境变量隐藏"};
inline constexpr Message kParameters{"parameters", "参数量"};
inline constexpr Message kWeights{"weights", "权重"};
inline constexpr Message kKvCache{"KV cache", "KV 缓存"};
inline constexpr Message kPerToken{"{} per token, at 16 bits", "每个 token {}（16 位）"};
inline constexpr Message kShape{"shape", "结构"};
inline constexpr Message kMissing{"missing", "缺失"};
inline constexpr Message kTruncated{"cut short", "不完整"};
inline constexpr Message kLfsPointers{"LFS stubs", "LFS 指针"};

// A triage.
inline constexpr Message kOneFile{"1 file", "1 个文件"};
inline constexpr Message kFiles{"{} files", "{} 个文件"};
inline constexpr Message kForExample{"for example {}", "例如 {}"};
inline constexpr Message kSmallerGroups{"smaller groups", "较小的分组"};
inline constexpr Message kWhereTheRestIs{"their files and fixes are in --format html or json",
                                         "文件列表和解决方案详见 --format html 或 json"};
inline constexpr Message kNotRead{"not read", "未能读取"};
inline constexpr Message kFailedInOneGroup{"{} with a failure, in 1 group", "{} 个有故障，共 1 组"};
inline constexpr Message kFailedInGroups{"{} with a failure, in {} groups", "{} 个有故障，共 {} 组"};
inline constexpr Message kHealthyCount{"{} with no failure found", "{} 个未发现故障"};
inline constexpr Message kUnreadableCount{"{} not read", "{} 个未能读取"};
inline constexpr Message kFailuresIn{"Failures in {} of {} files", "{} 个文件有故障（共 {} 个）"};
inline constexpr Message kGroupsBadge{"groups: {}", "分组：{}"};
inline constexpr Message kHealthyBadge{"no failure found: {}", "未发现故障：{}"};
inline constexpr Message kUnreadableBadge{"not read: {}", "未能读取：{}"};
inline constexpr Message kScannedBadge{"scanned: {}", "已扫描：{}"};
inline constexpr Message kFilter{"Filter by cause, engine, device or file", "按原因、引擎、设备或文件筛选"};
inline constexpr Message kAllCategories{"All categories", "全部类别"};
inline constexpr Message kAllFiles{"all files", "全部文件"};

// One message for each value of an enumeration, in the order of its declaration. An empty message is not shown.
inline constexpr auto kStatuses = std::to_array<Message>({{"diagnosed", "已定位"},
                                                          {"no rule explains this error", "没有规则能解释该错误"},
                                                          {"the cause is not in this text", "根因不在这段日志中"},
                                                          {"no failure", "无故障"},
                                                          {"inconclusive", "无法判断"}});
inline constexpr auto kConfidences =
    std::to_array<Message>({{"certain", "确定"}, {"likely", "很可能"}, {"possible", "有可能"}});
inline constexpr auto kOutcomes =
    std::to_array<Message>({{"", ""},
                            {"the engine died", "引擎已退出"},
                            {"the engine hung", "引擎卡住"},
                            {"the engine is running with a fault", "引擎仍在运行，但存在故障"},
                            {"a request failed", "请求失败"},
                            {"the engine recovered", "引擎已恢复"},
                            {"the engine is running", "引擎正在运行"},
                            {"the engine was stopped", "引擎已正常停止"},
                            {"the text ends before the engine is ready", "日志结束时引擎尚未就绪"}});
inline constexpr auto kPhases = std::to_array<Message>({{"", ""},
                                                        {"while starting", "启动阶段"},
                                                        {"while loading the model", "加载模型阶段"},
                                                        {"while warming up", "预热阶段"},
                                                        {"while serving", "服务阶段"},
                                                        {"while shutting down", "退出阶段"}});
inline constexpr auto kCategories = std::to_array<Message>({{"unknown category", "类别未知"},
                                                            {"device memory", "显存"},
                                                            {"host resources", "主机资源"},
                                                            {"hardware compatibility", "硬件兼容性"},
                                                            {"software stack", "软件栈"},
                                                            {"device access", "设备访问"},
                                                            {"device fault", "设备故障"},
                                                            {"communication", "通信"},
                                                            {"model", "模型"},
                                                            {"configuration", "配置"},
                                                            {"request", "请求"},
                                                            {"engine bug", "引擎缺陷"}});
inline constexpr auto kSeverities = std::to_array<Message>({{"Error", "错误"}, {"Warning", "警告"}, {"Note", "备注"}});
inline constexpr auto kParts = std::to_array<Message>({{"failed first", "最先失败"},
                                                       {"fell silent", "停止输出"},
                                                       {"failed", "失败"},
                                                       {"lost its peer", "对端失联"},
                                                       {"no error", "无错误"}});
inline constexpr auto kMoments = std::to_array<Message>({{"first line", "首行"},
                                                         {"ready", "就绪"},
                                                         {"root cause", "根因"},
                                                         {"failure", "故障"},
                                                         {"consequence", "连带错误"},
                                                         {"last line", "末行"}});
inline constexpr auto kVerdicts =
    std::to_array<Message>({{"the checks found no problem", "已检查的各项均无问题"},
                            {"the device, the model or the engine was not identified", "未能识别设备、模型或引擎"},
                            {"this launch may start; see the warnings", "也许能启动，请查看警告"},
                            {"this launch cannot start", "按当前配置无法启动"}});

}  // namespace messages
}  // namespace inferdiag::core
