#include "render/view/view.h"

namespace inferdiag::core::render {
namespace {

struct HasNoContent {
  bool operator()(const Paragraph& it) const { return it.text.empty(); }
  bool operator()(const Bullets& it) const { return it.items.empty(); }
  bool operator()(const Pairs& it) const { return it.items.empty(); }
  bool operator()(const Table& it) const { return it.rows.empty(); }
  bool operator()(const Command& it) const { return it.text.empty(); }
  bool operator()(const Steps& it) const { return it.fixes.empty(); }
  bool operator()(const Listing& it) const { return it.lines.empty() && it.caption.empty(); }
  bool operator()(const Timeline& it) const { return it.lanes.empty(); }
  bool operator()(const MemoryBars& it) const { return it.bars.empty(); }
  bool operator()(const Causes& it) const { return it.items.empty(); }
};

}  // namespace

Section& Section::Add(Block block) {
  if (!std::visit(HasNoContent(), block)) blocks.push_back(std::move(block));
  return *this;
}

}  // namespace inferdiag::core::render
