#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "render/messages.h"
#include "render/view/prose.h"
#include "result/report.h"

// The view model: what is shown of a result, in one language and in no format yet. A View is a list of Sections, and a
// Section is a list of Blocks. The terminal introduces them with a headline and labels:
//
//   error[gpu-lacks-bfloat16]: this card has no bfloat16        <- Section::headline
//     --> server.log:11                                         <- Listing
//   11 | ValueError: Bfloat16 is only supported on GPUs with ...
//      = why:      The dtype comes from the checkpoint ...      <- Paragraph, with its label
//      = fix 1:    Add `--dtype float16`.                       <- Steps
//   inferdiag: diagnosed (certain); the engine died             <- View::conclusion
//
// A page (Markdown or HTML) shows the same blocks, but introduces them with View::title and Section::heading.
namespace inferdiag::core::render {

enum class Tone { kNeutral, kGood, kWarning, kError };
constexpr auto NamesOf(Tone /*unused*/) { return EnumNames("neutral", "good", "warning", "error"); }

struct Paragraph {
  Message label;
  Prose text;
};

struct Bullets {
  Message label;
  std::vector<Prose> items;
};

// Names and their values.
struct Pairs {
  struct Pair {
    std::string name;
    Prose value;
    Tone tone = Tone::kNeutral;
  };

  std::vector<Pair> items;
};

// The terminal shows no header, and a row as "first cell: second, third". Without a label, each row is a headline.
struct Table {
  Message label;
  std::vector<Message> header;
  std::vector<std::vector<Prose>> rows;
};

// A shell command for the reader to copy.
struct Command {
  Message label;
  std::string text;
};

// Numbered fixes. The label has a "{}" for the number.
struct Steps {
  Message label;
  std::vector<Fix> fixes;
};

// Lines of the input, with their numbers.
struct Listing {
  struct Line {
    enum class Role { kContext, kEvidence, kCause };  // The match is highlighted only in a kCause line.

    Role role = Role::kContext;
    Evidence evidence;
  };

  std::string caption;  // Where the lines are from.
  std::vector<Line> lines;
  bool padded = false;  // Whether the terminal leaves an empty line above and below.
};

// What each process did over time. Only pages show this.
struct Timeline {
  // A position is from 0 to 1.
  struct Point {
    Process::Moment::Kind kind = Process::Moment::Kind::kFirstLine;
    double position = 0;
    std::string description;
  };
  struct Lane {
    std::string process;
    std::string part;
    Tone tone = Tone::kNeutral;
    std::vector<Point> points;
    // The process's most important line.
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
  std::optional<double> first_failure;  // Empty if positions in different lanes cannot be compared.
  std::string caption;
};

// How the memory of each device would be used. Only HTML shows this.
struct MemoryBars {
  // Sizes are in bytes. Weights, overhead, request and spare are drawn end to end, and may exceed the capacity.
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
    std::string status;  // Empty if a rule names the cause.
    std::vector<std::string> engines;
    std::vector<std::string> devices;
    std::string where;
    Evidence example;
    Fix fix;  // The best fix. Its text is empty if there is no fix.
    std::vector<std::string> files;
  };

  std::vector<Cause> items;
};

using Block = std::variant<Paragraph, Bullets, Pairs, Table, Command, Steps, Listing, Timeline, MemoryBars, Causes>;

// The first line of a section in the terminal: "label: title".
struct Headline {
  std::string label;  // Empty for a section that has no headline.
  std::string title;
  Tone tone = Tone::kNeutral;
};

struct Section {
  // Does nothing if the block is empty.
  Section& Add(Block block);

  Prose heading;
  Headline headline;
  std::vector<Block> blocks;  // A page leaves out a section that has no blocks.
  Tone tone = Tone::kNeutral;
  bool too_long_for_markdown = false;
  bool blank_line_after = false;  // In the terminal.
};

struct View {
  Language language = Language::kEnglish;
  std::vector<Section> sections;

  // The top and the bottom of a page.
  Tone tone = Tone::kNeutral;
  Prose title;
  Prose subtitle;
  std::vector<Prose> badges;
  Prose footer;

  // For the terminal.
  size_t margin = 3;       // The width of the line numbers.
  std::string conclusion;  // The line after the sections.
  Command next_command;    // It comes last of all, where it is easy to copy.
};

}  // namespace inferdiag::core::render
