#pragma once

#include "base/enum_names.h"

namespace inferdiag::core {

struct Candidate;

// How likely a candidate is to be the root cause, most likely first. In each example, `>` marks the candidate that has
// this priority. Most examples show a line that would wrongly win if only the order of the lines counted.
enum class Priority {
  // An exception, an abort, or a line that a rule knows as an error.
  //     Traceback (most recent call last):
  //       File "/srv/worker.py", line 80, in step
  //   > KeyError: 'x'
  kError,
  // The same, but outside the code blocks of a post, where the words may be the writer's own.
  //     ### Describe the bug
  //   > CUDA out of memory
  //     Is my card too small?
  kUnquotedError,
  // An error that is usually the effect of another error. Its rule has `last_resort`.
  //   > Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE, ...)
  //     INFO 03-02 10:10:31 [worker.py:9] Collecting the workers' errors
  //     RuntimeError: CUDA error: uncorrectable ECC error encountered
  kLastResort,
  // A known cause, but its program logged it below the error level.
  //   > WARNING 03-02 10:00:01 [tuner.py:4] CUDA out of memory. Tried to allocate 2.00 GiB.
  //     INFO 03-02 10:00:02 [tuner.py:9] Trying a smaller tile
  //     KeyError: 'x'
  kWarning,
  // A line at the error level that no rule knows.
  //   > ERROR 03-02 10:00:01 [metrics.py:7] The exporter is slow
  //     INFO 03-02 10:00:02 [worker.py:9] Loading weights
  //     KeyError: 'x'
  kLoggedError,
  // Says only that something failed. Its rule is a `wrapper` or a `consequence`.
  //   > RuntimeError: Engine core initialization failed. See root cause above.
  //     INFO 03-02 10:00:02 [launcher.py:9] Output of the engine follows
  //     KeyError: 'x'
  kSymptom,
  // The line that introduces a traceback, a traceback without its exception, or the status of a failed reply.
  //     INFO 03-02 10:00:01 [worker.py:9] Running a step
  //   > Traceback (most recent call last):
  //       File "/srv/worker.py", line 80, in step
  kFragment,
  // An error that a person names in a sentence.
  //     ### Describe the bug
  //   > Last week I had "CUDA out of memory", but I think that this is something else:
  //     KeyError: 'x'
  kMention,
  // Any other warning, or a symptom that a person names in a sentence.
  //   > WARNING 03-02 10:00:01 [client.py:4] Connection closed by peer [10.0.0.2]:4000
  //     INFO 03-02 10:00:02 [client.py:9] Connected again
  //     KeyError: 'x'
  kMinor,
};
constexpr auto NamesOf(Priority /*unused*/) {
  return EnumNames("error", "unquoted_error", "last_resort", "warning", "logged_error", "symptom", "fragment",
                   "mention", "minor");
}

Priority PriorityOf(const Candidate& candidate);

}  // namespace inferdiag::core
