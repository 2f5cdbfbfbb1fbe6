#pragma once

#include <array>

#include "render/phrases.h"
#include "result/preflight_results.h"

// The fixed words of compat, devices, model and preflight.
namespace inferdiag::core::phrases {

inline constexpr Phrase kNative{"{} computes in {} natively", "{} 原生支持 {} 计算"};
inline constexpr Phrase kNotNative{"{} has no {} arithmetic", "{} 没有 {} 运算指令"};
inline constexpr Phrase kNativeUnknown{"no source says whether {} computes in {}", "没有资料说明 {} 是否支持 {} 计算"};
inline constexpr Phrase kUseInstead{"; use {}", "；请改用 {}"};
inline constexpr Phrase kEngineUnknown{"what {} does with this on this device is not known",
                                       "不清楚 {} 在此设备上是否支持"};
inline constexpr Phrase kNameAnEngine{"this depends on the engine, so name one", "这取决于引擎，请指定一个"};
inline constexpr Phrase kNothingKnown{"nothing is known about this", "没有相关资料"};
inline constexpr Phrase kVersionAssumed{" (assuming {} {}, the newest known)", "（按已知的最新版本 {} {} 判断）"};
inline constexpr Phrase kDeviceUnknown{"\"{}\" is not in the device catalogue", "设备目录中没有“{}”"};
inline constexpr Phrase kReadingsDiffer{"\"{}\" names several chips, which differ: ", "“{}”可指多种芯片，结论不同："};
inline constexpr Phrase kIfDeviceIs{"if the device is {}: {}", "如果设备是 {}：{}"};
inline constexpr Phrase kOnNodes{"on {}: {}", "节点 {}：{}"};
inline constexpr Phrase kLikewiseOn{" (likewise on {})", "（节点 {} 也是如此）"};
inline constexpr Phrase kMoreNodes{"{} and {} more", "{} 及另外 {} 个"};

inline constexpr Phrase kNear{"similar", "相近名称"};
inline constexpr Phrase kSilicon{"silicon", "芯片"};
inline constexpr Phrase kToolkit{"toolkit", "工具链"};
inline constexpr Phrase kEngine{"engine", "引擎"};
inline constexpr Phrase kMemory{"memory", "显存"};
inline constexpr Phrase kSkipped{"skipped", "未检查"};
inline constexpr Phrase kCorrected{"corrected command:", "修正后的命令："};
inline constexpr Phrase kYes{"native", "原生支持"};
inline constexpr Phrase kNo{"not native", "不支持"};
inline constexpr Phrase kNotKnown{"unknown", "未知"};
inline constexpr Phrase kFree{"{} free", "空闲 {}"};
inline constexpr Phrase kNoAccelerator{"no accelerator was found", "未发现加速卡"};
inline constexpr Phrase kNoneVisible{"no accelerator is visible", "没有可见的加速卡"};
inline constexpr Phrase kHiddenDevices{"{} more hidden by a visible-devices variable", "另有 {} 个被可见设备变量隐藏"};
inline constexpr Phrase kNodes{"nodes", "节点"};
inline constexpr Phrase kNotInspected{"not inspected: {}", "未能检查：{}"};
inline constexpr Phrase kWithoutAccelerator{"no accelerator", "无加速卡"};
inline constexpr Phrase kLeastFree{"at least {} free", "至少空闲 {}"};
inline constexpr Phrase kNodesDiffer{"differs", "不一致"};
inline constexpr Phrase kValueOn{"{} on {}", "{}（{}）"};
inline constexpr Phrase kLacking{"none", "无"};
inline constexpr Phrase kParameters{"parameters", "参数量"};
inline constexpr Phrase kWeights{"weights", "权重"};
inline constexpr Phrase kKvCache{"KV cache", "KV 缓存"};
inline constexpr Phrase kPerToken{"{} a token, at 16 bits", "每个 token {}（16 位）"};
inline constexpr Phrase kShape{"shape", "结构"};
inline constexpr Phrase kMissing{"missing", "缺失"};
inline constexpr Phrase kTruncated{"cut short", "不完整"};
inline constexpr Phrase kPointers{"LFS stubs", "LFS 指针"};

inline constexpr auto kVerdicts = std::to_array<Phrase>(
    {{"ok: nothing that was checked stands in the way", "ok：已检查的各项均无问题"},
     {"unknown: the device, the model or the engine was not identified", "unknown：未能识别设备、模型或引擎"},
     {"warn: it may start; see the warnings", "warn：可能可以启动，请查看警告"},
     {"fail: this launch cannot start", "fail：这样启动不会成功"}});
static_assert(kVerdicts.size() == NamesOf(Verdict{}).size());

}  // namespace inferdiag::core::phrases
