#pragma once

#include <array>

#include "result/report.h"

// The fixed words of Markdown and HTML, beyond those that they share with the text format.
namespace inferdiag::core::sharing::words {

inline constexpr Phrase kCause{"Cause", "原因"};
inline constexpr Phrase kDecisiveError{"The decisive error", "关键错误"};
inline constexpr Phrase kSymptom{"What the log shows", "日志中的现象"};
inline constexpr Phrase kFixes{"Fixes", "解决方案"};
inline constexpr Phrase kNextSteps{"Next steps", "排查步骤"};
inline constexpr Phrase kProcesses{"Processes", "各进程"};
inline constexpr Phrase kInContext{"The evidence in context", "证据及上下文"};
inline constexpr Phrase kDifferences{"Differences between nodes", "节点间的差异"};
inline constexpr Phrase kEffects{"Errors that follow from it", "连带错误"};
inline constexpr Phrase kOtherFailures{"Other failures", "其他错误"};
inline constexpr Phrase kNotes{"Notes", "备注"};
inline constexpr Phrase kEnvironment{"Environment", "环境"};
inline constexpr Phrase kSources{"Sources", "依据"};
inline constexpr Phrase kMemory{"Memory", "显存"};
inline constexpr Phrase kNodes{"Nodes", "节点"};
inline constexpr Phrase kSkipped{"Not checked", "未检查的项目"};
inline constexpr Phrase kCorrected{"Corrected command", "修正后的命令"};
inline constexpr Phrase kCauses{"Causes", "故障原因"};
inline constexpr Phrase kUnreadable{"Files that could not be read", "未能读取的文件"};
inline constexpr Phrase kHealthy{"Files with no failure found", "未发现故障的文件"};

inline constexpr Phrase kCost{"Cost: {}.", "代价：{}。"};
inline constexpr Phrase kRun{"Run:", "执行："};
inline constexpr Phrase kCheck{"Check:", "确认："};
inline constexpr Phrase kWithFirstFix{"The launch, with the first fix:", "按第一个方案修正后的启动命令："};
inline constexpr Phrase kRuledOut{"What will not help:", "无效做法："};
inline constexpr Phrase kKnownIssue{"Known bug", "已知问题"};
inline constexpr Phrase kNotSet{"not set", "未设置"};
inline constexpr Phrase kAndMore{"and {} more", "另有 {} 项"};
inline constexpr Phrase kColon{": ", "："};
inline constexpr Phrase kAside{" ({})", "（{}）"};
inline constexpr Phrase kMadeBy{"Made by inferdiag, with knowledge {}.", "由 inferdiag 生成，知识库版本 {}。"};
inline constexpr Phrase kMasked{" Secrets, free text, public addresses and users' names are masked.",
                                "已遮盖密钥、自由文本、公网地址和用户名。"};
inline constexpr Phrase kNotMasked{" Nothing is masked.", "未做任何遮盖。"};

inline constexpr Phrase kProcess{"Process", "进程"};
inline constexpr Phrase kPart{"What became of it", "状况"};
inline constexpr Phrase kWhen{"When", "时间"};
inline constexpr Phrase kWhere{"Where", "位置"};
inline constexpr Phrase kLastProgress{"Last progress", "最后进展"};
inline constexpr Phrase kLogLine{"Line", "日志"};
inline constexpr Phrase kName{"Name", "名称"};
inline constexpr Phrase kValues{"Values", "取值"};
inline constexpr Phrase kWhyItMatters{"Why it matters", "影响"};
inline constexpr Phrase kNode{"Node", "节点"};
inline constexpr Phrase kDevices{"Devices", "设备"};
inline constexpr Phrase kEngines{"Engines", "引擎"};
inline constexpr Phrase kFiles{"Files", "文件数"};
inline constexpr Phrase kExample{"Example", "示例"};
inline constexpr Phrase kFix{"Fix", "方案"};

inline constexpr Phrase kByTime{"Time since the top process failed or was last heard, on a logarithmic scale.",
                                "以最上方进程出错或最后输出的时刻为零点，对数刻度。"};
inline constexpr Phrase kByLine{
    "Line numbers, on a logarithmic scale round the line where the top process failed or was last heard.",
    "行号，以最上方进程出错或最后输出的一行为中心，对数刻度。"};
inline constexpr Phrase kByLinesOfFiles{
    "Line numbers, each in its own file. With no times, they do not show which process was earlier.",
    "各自文件中的行号。由于没有时间，无法据此判断进程的先后。"};

inline constexpr Phrase kCanStart{"Nothing that was checked stands in the way", "已检查的各项均无问题"};
inline constexpr Phrase kNotIdentified{"The device, the model or the engine was not identified",
                                       "未能识别设备、模型或引擎"};
inline constexpr Phrase kMayStart{"This launch may start, with warnings", "可能可以启动，但有警告"};
inline constexpr Phrase kCannotStart{"This launch cannot start", "这样启动不会成功"};
inline constexpr Phrase kNotInspected{"not inspected: {}", "未能检查：{}"};
inline constexpr Phrase kRanks{"ranks {} to {}", "rank {} 至 {}"};
inline constexpr Phrase kNeeds{"needs {} of {}", "需要 {}，可用 {}"};
inline constexpr Phrase kNeedsAtLeast{"needs at least {} of {}", "至少需要 {}，可用 {}"};
inline constexpr Phrase kWeights{"weights", "权重"};
inline constexpr Phrase kOverhead{"overhead", "运行开销"};
inline constexpr Phrase kRequest{"KV cache for one full request", "单个完整请求的 KV 缓存"};
inline constexpr Phrase kSpare{"further KV cache", "其余 KV 缓存"};
inline constexpr Phrase kInUse{"in use already", "已被占用"};
inline constexpr Phrase kBudget{"the engine's budget", "引擎的显存预算"};
inline constexpr Phrase kBeyond{"beyond the device", "超出设备容量"};

inline constexpr Phrase kFailuresIn{"Failures in {} of {} files", "{} 个文件有故障（共 {} 个）"};
inline constexpr Phrase kGroupCount{"groups: {}", "分组：{}"};
inline constexpr Phrase kHealthyCount{"no failure found: {}", "未发现故障：{}"};
inline constexpr Phrase kUnreadableCount{"not read: {}", "未能读取：{}"};
inline constexpr Phrase kScanned{"scanned: {}", "已扫描：{}"};
inline constexpr Phrase kFilter{"Filter by cause, engine, device or file", "按原因、引擎、设备或文件筛选"};
inline constexpr Phrase kAllCategories{"All categories", "全部类别"};
inline constexpr Phrase kAllFiles{"all files", "全部文件"};

inline constexpr Phrase kCompatibility{"Compatibility", "兼容性"};
inline constexpr Phrase kModel{"Model", "模型"};

// Each in the order of its enumeration.
inline constexpr auto kCategories = std::to_array<Phrase>({{"unknown category", "类别未知"},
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
inline constexpr auto kSeverities = std::to_array<Phrase>({{"Error", "错误"}, {"Warning", "警告"}, {"Note", "备注"}});
inline constexpr auto kParts = std::to_array<Phrase>({{"failed first", "最先失败"},
                                                      {"fell silent", "不再输出"},
                                                      {"failed", "失败"},
                                                      {"lost its peer", "失去对端"},
                                                      {"no error", "无错误"}});
inline constexpr auto kMoments = std::to_array<Phrase>({{"first line", "首行"},
                                                        {"ready", "就绪"},
                                                        {"root cause", "根因"},
                                                        {"failure", "故障"},
                                                        {"consequence", "连带错误"},
                                                        {"last line", "末行"}});

static_assert(kCategories.size() == NamesOf(Category{}).size() && kSeverities.size() == NamesOf(Severity{}).size() &&
              kParts.size() == NamesOf(Process::Part{}).size() &&
              kMoments.size() == NamesOf(Process::Moment::Kind{}).size());

}  // namespace inferdiag::core::sharing::words
