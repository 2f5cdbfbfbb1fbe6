#include "diagnosis/explanation/reasons.h"

namespace inferdiag::core {

ReasonText ReasonTextOf(Excuse excuse) {
  switch (excuse) {
    case Excuse::kNoise:
      return {"its rule has the role `noise`", "其规则的角色是 `noise`"};
    case Excuse::kCaught:
      return {"the traceback is next to a line about a fallback, and the engine went on",
              "该调用栈紧邻一条回退提示，且引擎随后继续运行"};
    case Excuse::kEngineWentOn:
      return {"the engine went on working after this error", "引擎在此错误之后仍继续工作"};
    case Excuse::kEngineWentOnInOtherFile:
      return {"another file shows that the engine worked after this error", "另一个文件表明引擎在此错误之后仍正常工作"};
    case Excuse::kAfterShutdown:
      return {"this error came after a shutdown that no failure caused",
              "此错误出现在关闭开始之后，而这次关闭并非由故障引起"};
    case Excuse::kIgnoredByServer:
      return {"no rule knows this error line, and the running server went on logging",
              "没有规则能识别这行错误，且运行中的服务随后仍在输出日志"};
    case Excuse::kTooWeak:
      return {"a warning or a mention counts only if the same launch has a real failure",
              "只有同一次启动中存在真正的故障时，警告或文字中提到的错误才计入"};
    case Excuse::kInAuxiliaryLog:
      return {"this file is an auxiliary log, in which only reports of killed or dead workers count",
              "此文件是辅助日志，其中只有 worker 被终止或退出的记录才计入"};
  }
  return {};
}

ReasonText ReasonTextOf(Comparison::Reason reason) {
  switch (reason) {
    case Comparison::Reason::kPriority:
      return {"{winner} has a higher priority (`{winner_priority}`) than {loser} (`{loser_priority}`)",
              "{winner}的优先级（`{winner_priority}`）高于{loser}（`{loser_priority}`）"};
    case Comparison::Reason::kRole:
      return {
          "the order of the errors is not certain, and the rule of {winner} has a stronger role than the rule of "
          "{loser}",
          "无法确定先后顺序，而{winner}的规则角色强于{loser}"};
    case Comparison::Reason::kPosition:
      return {"{winner} has the same priority as {loser}, and comes earlier in the log",
              "{winner}与{loser}优先级相同，但在日志中更靠前"};
    case Comparison::Reason::kClock:
      return {"by the clock, {winner} happened before {loser}", "按时间戳，{winner}早于{loser}"};
    case Comparison::Reason::kNearbyClock:
      return {"by the times of nearby lines, {winner} happened before {loser}",
              "按附近日志行的时间戳，{winner}早于{loser}"};
    case Comparison::Reason::kFileOrder:
      return {"nothing else decides between {winner} and {loser}, so the order of the files decides",
              "{winner}与{loser}无法用其他依据区分，因此按文件顺序决定"};
    case Comparison::Reason::kMuchLater:
      return {"a server can survive {loser}, and {winner} came minutes later",
              "{loser}不一定导致服务退出，而{winner}发生在数分钟之后"};
    case Comparison::Reason::kKnownBeforeUnknown:
      return {"no rule knows {loser}, so it is probably an effect of {winner}, which came earlier",
              "没有规则能识别{loser}，它很可能是由更早的{winner}引起的"};
    case Comparison::Reason::kLastResortCameFirst:
      return {"{loser} has no known cause, and by the clock {winner} happened first",
              "{loser}没有已知的原因，且按时间戳{winner}更早"};
    case Comparison::Reason::kLostPeer:
      return {"{loser} says only that a peer was lost, and {winner} can be why",
              "{loser}只说明与对端失去联系，而{winner}可能正是其原因"};
    case Comparison::Reason::kAfterLostPeer:
      return {"{loser} has no known cause, and its process had already lost a peer: see {winner}",
              "{loser}没有已知的原因，且该进程此前已与对端失去联系，见{winner}"};
    case Comparison::Reason::kClearerInChain:
      return {"{winner} is in the same exception chain as {loser}, and names a clearer cause",
              "{winner}与{loser}属于同一条异常链，且给出了更明确的原因"};
    case Comparison::Reason::kClearerBelow:
      return {"{winner} comes just below {loser}, and names a clearer cause",
              "{winner}紧跟在{loser}之后，且给出了更明确的原因"};
    case Comparison::Reason::kExplains:
      return {"the rule of {winner} `explains` the rule of {loser}",
              "{winner}的规则通过 `explains` 声明它是{loser}的原因"};
    case Comparison::Reason::kRefinesInChain:
      return {"{winner} is in the same exception chain as {loser}, and its rule `refines` the other rule",
              "{winner}与{loser}属于同一条异常链，且其规则通过 `refines` 细化了后者的规则"};
  }
  return {};
}

ReasonText ReasonTextOf(RuleLoss::Reason reason) {
  switch (reason) {
    case RuleLoss::Reason::kTooFewRepeats:
      return {"the error was repeated fewer times than `at_least` ({at_least})",
              "错误的重复次数少于 `at_least`（{at_least}）"};
    case RuleLoss::Reason::kNotStarting:
      return {"the rule's outcome is `never_ready`, but the log does not end during start-up",
              "该规则的 outcome 是 `never_ready`，但日志并非在启动过程中结束"};
    case RuleLoss::Reason::kVersionNotAffected:
      return {"the version in the log does not have the rule's `known_issue`",
              "日志中的版本不受该规则的 `known_issue` 影响"};
    case RuleLoss::Reason::kWhenFailed:
      return {"the condition `when{test}` does not hold", "条件 `when{test}` 不成立"};
    case RuleLoss::Reason::kUnlessHeld:
      return {"the condition `unless{test}` holds", "排除条件 `unless{test}` 成立"};
    case RuleLoss::Reason::kRefined:
      return {"`{winner}` refines this rule", "`{winner}` 细化（refines）了该规则"};
    case RuleLoss::Reason::kNoiseOnLine:
      return {"the noise rule `{winner}` matches the same line", "噪声规则 `{winner}` 匹配了同一行"};
    case RuleLoss::Reason::kNotOnHeadline:
      return {"this kind of rule must match the first line of the error, and it matched a later line",
              "此类规则必须匹配错误的第一行，而它匹配的是后面的行"};
    case RuleLoss::Reason::kWeakerRole:
      return {"`{winner}` has a stronger role", "`{winner}` 的角色更强"};
    case RuleLoss::Reason::kBroad:
      return {"this rule is `broad`, and `{winner}` is not", "该规则标有 `broad`，而 `{winner}` 没有"};
    case RuleLoss::Reason::kLastResort:
      return {"this rule is a `last_resort`, and `{winner}` is not", "该规则标有 `last_resort`，而 `{winner}` 没有"};
    case RuleLoss::Reason::kFewerConditions:
      return {"`{winner}` has more `when` conditions", "`{winner}` 的 `when` 条件更多"};
    case RuleLoss::Reason::kShorterMatch:
      return {"`{winner}` matches more text", "`{winner}` 匹配的文本更长"};
    case RuleLoss::Reason::kMatchedLater:
      return {"`{winner}` is equally good, and matches an earlier line or comes earlier in the catalog",
              "`{winner}` 与之不相上下，但匹配的行更靠前，或在规则库中排得更靠前"};
  }
  return {};
}

}  // namespace inferdiag::core
