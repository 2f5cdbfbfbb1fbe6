#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "render/prose.h"
#include "result/report.h"

// What a report to share says, in words of one language and in no format yet. Markdown and HTML both show this.
namespace inferdiag::core::sharing {

enum class Tone { kNeutral, kGood, kWarning, kError };
constexpr auto NamesOf(Tone /*unused*/) { return EnumNames("neutral", "good", "warning", "error"); }

struct Bullets {
  std::vector<Prose> items;
};

struct Pairs {
  std::vector<std::pair<std::string, Prose>> items;
};

struct Table {
  std::vector<std::string> header;
  std::vector<std::vector<Prose>> rows;
};

// A command, or other text whose layout matters.
struct Verbatim {
  std::string text;
  bool is_command = true;
};

struct Steps {
  struct Step {
    Prose text;
    Prose cost;
    std::vector<std::pair<std::string, Verbatim>> commands;  // Each with its label.
  };

  std::vector<Step> items;
};

// Lines of one file, in order.
struct Listing {
  struct Line {
    enum class Role { kContext, kEvidence, kCause };

    Role role = Role::kContext;
    Evidence evidence;
  };

  std::string file;
  std::vector<Line> lines;
};

struct Timeline {
  // Positions run from 0 to 1.
  struct Mark {
    Process::Moment::Kind kind = Process::Moment::Kind::kFirstLine;
    double position = 0;
    std::string description;
  };
  struct Lane {
    std::string who;
    std::string part;
    Tone tone = Tone::kNeutral;
    std::vector<Mark> marks;
    // The moment that tells most.
    std::string when;
    std::string where;
    std::string quote;
  };
  struct Tick {
    double position = 0;
    std::string label;
  };

  std::vector<Lane> lanes;
  std::vector<Tick> ticks;
  std::optional<double> first_failure;  // If the lanes can be compared with it.
  std::string caption;
};

struct MemoryBars {
  // In bytes. A rank's weights, overhead, request and spare cache lie end to end, and may overrun the device.
  struct Bar {
    std::string label;
    std::string summary;
    Tone tone = Tone::kNeutral;
    double capacity = 0;
    double in_use = 0;
    std::optional<double> budget;
    double weights = 0;
    double overhead = 0;
    double request = 0;
    double spare = 0;
  };

  std::vector<Bar> bars;
};

// The groups of a triage, largest first.
struct Causes {
  struct Cause {
    Prose title;
    std::string id;
    std::string category;
    std::string doubt;  // Empty if a rule names the cause.
    std::vector<std::string> engines;
    std::vector<std::string> devices;
    std::string where;
    std::string quote;
    Prose fix;
    std::vector<std::string> files;
  };

  std::vector<Cause> items;
};

using Block = std::variant<Prose, Bullets, Pairs, Table, Verbatim, Steps, Listing, Timeline, MemoryBars, Causes>;

struct Section {
  enum class Length { kBrief, kTooLongToPaste };

  Prose heading;
  std::vector<Block> blocks;  // A section with none is not shown.
  Tone tone = Tone::kNeutral;
  Length length = Length::kBrief;
};

struct Document {
  Language language = Language::kEnglish;
  Tone tone = Tone::kNeutral;
  Prose title;
  Prose subtitle;
  std::vector<Prose> badges;
  std::vector<Section> sections;
  Prose footer;
};

}  // namespace inferdiag::core::sharing
