#include "diagnosis/scanner.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <optional>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "diagnosis/partial.h"
#include "diagnosis/reporter.h"
#include "diagnosis/source_scanner.h"
#include "log/decoder.h"

namespace inferdiag::core {

struct Scanner::State {
  struct OpenSource {
    size_t index;
    Decoder decoder;
    SourceScanner scanner;
  };

  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<Forms> forms;
  NameMap<OpenSource> open;
  std::vector<std::optional<ScannedSource>> sources;  // In order of first feeding; empty while open.
  int64_t bytes = 0;

  // In order of host and name. Those that are open are finished in `copies`.
  std::vector<const ScannedSource*> SourcesSoFar(std::deque<ScannedSource>& copies) const {
    std::vector<const ScannedSource*> all;
    all.reserve(sources.size());
    for (const std::optional<ScannedSource>& source : sources) all.push_back(source ? &*source : nullptr);
    for (const auto& [name, source] : open) {
      all[source.index] = &copies.emplace_back(SourceScanner(source.scanner).Finish());
    }
    std::erase(all, nullptr);
    std::ranges::stable_sort(all, {}, [](const ScannedSource* it) { return std::tie(it->host, it->name); });
    return all;
  }
};

Scanner::Scanner(std::shared_ptr<const Catalog> catalog, std::shared_ptr<Forms> forms)
    : state_(std::make_unique<State>()) {
  state_->catalog = std::move(catalog);
  state_->forms = std::move(forms);
}
Scanner::Scanner(Scanner&&) noexcept = default;
Scanner& Scanner::operator=(Scanner&&) noexcept = default;
Scanner::~Scanner() = default;

void Scanner::Feed(std::string_view source, std::string_view chunk) {
  auto found = state_->open.find(source);
  if (found == state_->open.end()) {
    State::OpenSource opened{
        state_->sources.size(), {}, SourceScanner(*state_->catalog, *state_->forms, std::string(source))};
    state_->sources.emplace_back();
    found = state_->open.emplace(source, std::move(opened)).first;
  }
  State::OpenSource& open = found->second;
  open.decoder.Feed(chunk, [&](std::string_view text) { open.scanner.Feed(text); });
  state_->bytes += std::ssize(chunk);
}

void Scanner::AddEvidence(std::string_view source, const OutsideEvidence& evidence) {
  Feed(source, "");
  state_->open.find(source)->second.scanner.AddEvidence(evidence);
}

void Scanner::EndSource(std::string_view source) {
  const auto found = state_->open.find(source);
  if (found == state_->open.end()) return;
  const auto node = state_->open.extract(found);
  State::OpenSource& open = node.mapped();
  open.decoder.Finish([&](std::string_view text) { open.scanner.Feed(text); });
  state_->sources[open.index].emplace(std::move(open.scanner).Finish()).damaged = open.decoder.damaged();
}

void Scanner::FeedPath(const std::string& path) {
  const std::vector<std::string> files = IsFolder(path) ? FilesBelow(path) : std::vector{path};
  if (files.empty()) throw Error(Error::Kind::kBadInput, path + ": the folder holds no files");
  const auto opened = state_->open.find(path);
  const std::string host = opened == state_->open.end() ? "" : opened->second.scanner.host();
  for (const std::string& file : files) {
    ReadInChunks(file, [&](std::string_view chunk) { Feed(file, chunk); });
    Feed(file, "");
    if (!host.empty()) AddEvidence(file, {.host = host});
    EndSource(file);
  }
}

std::string Scanner::Export() const {
  std::deque<ScannedSource> copies;
  return WritePartial(state_->SourcesSoFar(copies), state_->bytes, *state_->catalog);
}

void Scanner::Merge(std::string_view name, std::string_view partial) {
  Partial read = ReadPartial(name, partial, *state_->catalog);
  state_->sources.insert(state_->sources.end(), std::move_iterator(read.sources.begin()),
                         std::move_iterator(read.sources.end()));
  state_->bytes += read.bytes;
}

Report Scanner::Snapshot(Language language) const {
  std::deque<ScannedSource> copies;
  std::vector<const ScannedSource*> sources = state_->SourcesSoFar(copies);
  if (sources.empty())
    sources.push_back(&copies.emplace_back(SourceScanner(*state_->catalog, *state_->forms, "").Finish()));

  Report report = ReportOn(sources, *state_->catalog, language);
  report.bytes_scanned = state_->bytes;
  return report;
}

Report Scanner::Finish(Language language) {
  while (!state_->open.empty()) EndSource(std::string(state_->open.begin()->first));
  const std::vector<std::optional<ScannedSource>>& sources = state_->sources;
  const auto tells = [](const auto& source) { return source && (source->has_text || !source->missing.empty()); };
  if (std::ranges::any_of(sources, tells)) return Snapshot(language);
  const std::optional<ScannedSource> first = sources.empty() ? std::nullopt : sources.front();
  throw Error(Error::Kind::kBadInput,
              (first && !first->name.empty() ? first->name + ": " : "") +
                  (first && first->damaged ? "the gzip data is damaged" : "the input is empty"));
}

}  // namespace inferdiag::core
