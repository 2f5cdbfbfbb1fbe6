#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "launch/launch.h"

namespace inferdiag::core {

// Finds the engines that commands start, behind wrappers, shells and `docker run`. `outer` is what is known of the
// launch so far.
class CommandReader {
 public:
  explicit CommandReader(const std::vector<Engine>& engines) : engines_(engines) {}

  void ReadCommand(std::span<const Word> words, const Launch& outer);
  void ReadScript(std::string_view text, int64_t line, const Launch& outer);
  // What `outer`'s container runs. With no `entry`, that is the image's.
  void ReadContainer(std::vector<Word> entry, std::span<const Word> command, Launch outer);

  std::vector<Launch> Take() && { return std::move(launches_); }

 private:
  void Add(Launch launch);
  bool ReadEngine(std::span<const Word> words, size_t start, Launch& launch);
  void ReadDocker(std::span<const Word> words, size_t run, Launch launch);
  void ReadShell(std::span<const Word> words, size_t script, Launch launch);

  const std::vector<Engine>& engines_;
  std::vector<Launch> launches_;
  size_t depth_ = 0;
  size_t expanded_bytes_ = 0;
};

// What an image's name says of the engine in it.
NameMap<std::string> FactsOfImage(const std::string& image, const Engine& engine);

}  // namespace inferdiag::core
