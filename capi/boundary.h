#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "catalog/catalog.h"
#include "inferdiag/inferdiag.h"
#include "result/output.h"
#include "result/result.h"

struct inferdiag_text {
  std::string text;
};

struct inferdiag_catalog {
  std::shared_ptr<const inferdiag::core::Catalog> catalog;
};

struct inferdiag_report {
  explicit inferdiag_report(inferdiag::core::Result made);

  inferdiag::core::Result result;                   // With its secrets masked.
  std::optional<inferdiag::core::Result> unmasked;  // Only if it had any.
  inferdiag::core::NameMap<std::string> fact_texts;
};

// What every entry of the C ABI does with its arguments and with exceptions.
namespace inferdiag::capi {

// Runs `body`, and turns whatever it throws into a status.
inferdiag_status Guard(inferdiag_error** out_error, absl::FunctionRef<void()> body);

template <typename T>
T& Required(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw core::Error(core::Error::Kind::kInvalidArgument, std::string(name) + " is NULL");
  return *pointer;
}

// For an entry that hands out a new object, which `make` returns by value.
template <typename Handle, typename Make>
inferdiag_status Produce(Handle** out, inferdiag_error** out_error, Make make) {
  return Guard(out_error, [&] {
    Required(out, "the out-parameter") = nullptr;
    *out = new Handle{make()};
  });
}

// A scanner, a parser or a triager, which is of no more use once it has finished or a fault has left it half-way.
template <typename Stream>
class Consumable {
 public:
  explicit Consumable(Stream stream) : stream_(std::move(stream)) {}

  const Stream& Get() const {
    if (spent_) throw core::Error(core::Error::Kind::kInvalidArgument, "the object has finished or failed");
    return stream_;
  }

  // What is left to ask of it, whether or not it is spent.
  const Stream& Remains() const { return stream_; }

  void Advance(absl::FunctionRef<void(Stream&)> step) {
    Get();
    spent_ = true;
    try {
      step(stream_);
    } catch (const core::Error&) {  // Those are raised between steps, and leave it whole.
      spent_ = false;
      throw;
    }
    spent_ = false;
  }

  Stream& Spend() {
    Get();
    spent_ = true;
    return stream_;
  }

 private:
  Stream stream_;
  bool spent_ = false;
};

std::string_view Bytes(const char* data, size_t size);
std::string String(const char* text, std::string_view name);
core::Output ReadOptions(const char* options);
// For the functions that make a diagnosis. Only these take "explain_ranking".
core::ReportOptions ReadReportOptions(const char* options);
const std::shared_ptr<const core::Catalog>& CatalogOf(const inferdiag_catalog* catalog);

}  // namespace inferdiag::capi
