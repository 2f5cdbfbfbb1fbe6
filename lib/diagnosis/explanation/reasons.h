#pragma once

#include "base/language.h"
#include "diagnosis/ranking/disposition.h"
#include "diagnosis/ranking/ranking.h"
#include "diagnosis/ranking/rule_choice.h"

// The sentences of `diagnose --explain-ranking`.
namespace inferdiag::core {

using ReasonText = Bilingual<std::string_view>;

ReasonText ReasonTextOf(Excuse excuse);
// May use {winner}, {loser}, {winner_priority} and {loser_priority}.
ReasonText ReasonTextOf(Comparison::Reason reason);
// May use {winner}, {test} and {at_least}.
ReasonText ReasonTextOf(RuleLoss::Reason reason);

}  // namespace inferdiag::core
