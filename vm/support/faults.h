// vm/support/faults.h: a last line on standard error when foreign code crashes the VM.
//
// Threads: the callbacks run on the thread that faults, perhaps in the middle of malloc.
#pragma once

namespace clause {

struct FaultReporter {
  // Takes the system's words for the fault. Gives the line, or null to leave the fault to the earlier handler.
  const char* (*describe)(const char* fault);
  // Comes before the line is printed, and is given up after a second.
  void (*flush_output)();
};

// Called once.
void report_faults(FaultReporter given);

// Gives a thread that never ends a stack for the handler, in case the fault is an overflow of its own.
void add_fault_stack();

}  // namespace clause
