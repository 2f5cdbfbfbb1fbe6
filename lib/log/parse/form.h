#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "log/parse/recall.h"

namespace inferdiag::core {

struct Shape;

// All that has been found out about the messages that differ from one another only in their digits. Logs repeat a few
// thousand such forms, so most lines meet no pattern at all. Each member is filled when a stage first needs it.
struct Form {
  struct Fit {
    const Shape* shape = nullptr;
    std::unique_ptr<Spans> spans;
  };
  struct Found {
    bool matches = false;
    std::unique_ptr<Spans> spans;
  };
  // A pattern that some text of the form may match.
  struct Candidate {
    uint32_t key;
    uint8_t index_bit;
    bool each_counts;  // Not only the first and the last line that matches.
    Recall<Found> found;
  };
  // The candidates that one text matches.
  struct Matches {
    static constexpr size_t kBits = 64;  // Where there are more candidates, several share a bit.

    uint64_t candidates = 0;
    uint8_t indexes = 0;
    bool each_counts = false;

    bool Has(size_t number) const { return ((candidates >> (number % kBits)) & 1U) != 0; }
    void Add(size_t number, const Candidate& candidate) {
      candidates |= uint64_t{1} << (number % kBits);
      indexes |= candidate.index_bit;
      each_counts = each_counts || candidate.each_counts;
    }
  };

  Recall<Fit> fit;
  Recall<Matches> matches;
  std::vector<Candidate> candidates;  // In order of key.
  uint64_t opening = 0;               // See OpeningOf().
  uint64_t gist = 0;                  // See GistOf().
  bool has_candidates = false;
};

// A message with its form.
struct Formed {
  std::string_view text;
  Form* form;
};

// A hash of how the text begins, without its digits.
uint64_t OpeningOf(Formed text);
// A hash of more of it, without its numbers and ids.
uint64_t GistOf(Formed text);

}  // namespace inferdiag::core
