// vm/nif/crash_report.h: when a library's fault ends the VM, the last line on standard error says which NIF it was in,
// and which Erlang function called that.
//
// Threads: any.
#pragma once

#include "vm/nif/api.h"
#include "vm/support/faults.h"

namespace clause::nif {

struct FunctionName {
  Term module = Term::none();  // if there is no such function
  Term name = Term::none();
  uint32_t arity = 0;
};

struct CallNames {
  FunctionName nif;
  FunctionName caller;
};

// For a process that is calling that NIF. It allocates nothing.
CallNames caller_of(Process& process, const Nif& nif);

// Names the call that a dirty thread is in: its process, and even its module, may be gone by the time of a fault.
class DescribedCall {
public:
  explicit DescribedCall(const CallNames& names) { current = &names; }
  DescribedCall(const DescribedCall&) = delete;
  DescribedCall& operator=(const DescribedCall&) = delete;
  ~DescribedCall() { current = nullptr; }

  static inline constinit thread_local const CallNames* current = nullptr;
};

// Before the first library is opened, so that one which has handlers of its own can chain to these.
void start_reporting_crashes();

// For schedulers and dirty threads.
inline constinit thread_local bool thread_has_signal_stack = false;
inline void prepare_thread_for_crash_reports() {
  if (!std::exchange(thread_has_signal_stack, true)) add_fault_stack();
}

}  // namespace clause::nif
