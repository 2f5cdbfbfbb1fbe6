#pragma once

#include <span>
#include <string>
#include <vector>

#include "render/document.h"
#include "render/wording.h"

// What the documents of several kinds of result are made of.
namespace inferdiag::core::sharing {

Section SectionOf(std::string_view heading, std::vector<Block> blocks);
Section TooLongToPaste(Section section);
// Adds nothing if there are no items.
void AddBullets(std::vector<Prose> items, std::vector<Block>& blocks);
Section BulletsSection(std::string_view heading, std::vector<Prose> items);
std::vector<Prose> EachAs(Prose (*make)(std::string_view), std::span<const std::string> texts);

// The part of a line round its match, short enough for a list or a table.
std::string Brief(const Evidence& evidence);
// The engine, the device and the model.
Prose SetupOf(const NameMap<Fact>& facts, const Wording& say);

// A listing for each file, of the finding's evidence among `context`.
std::vector<Block> ListingsOf(const Finding& finding, std::span<const ContextLine> context = {});
// The explanation, the evidence, and what is known of its codes and of the bug.
std::vector<Block> AccountOf(const Finding& finding, const Wording& say);
// The fixes, the launch with the first of them if there is one, then experiments and what will not help.
std::vector<Block> AdviceOf(const Finding& finding, std::string_view corrected_launch, const Wording& say);

Section DifferencesSection(std::span<const Difference> differences, const Wording& say);
Section EnvironmentSection(const NameMap<Fact>& facts, const Wording& say);

}  // namespace inferdiag::core::sharing
