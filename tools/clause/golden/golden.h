// tools/clause/golden/golden.h: `clause golden`, which runs programs and compares what they print with their
// transcripts.
//
// Threads: run_golden() starts its own workers and joins them before it returns.
#pragma once

#include <string>
#include <vector>

namespace clause::golden {

struct Options {
  std::vector<std::string> paths;     // Cases, or folders of cases.
  std::vector<std::string> vm_flags;  // Each entry is one mode in which every case runs.
  std::string vm;                     // The command that starts the VM; empty for the clause-vm beside this program.
  std::string exec;                   // What cases get as $EXEC; empty for this program's `exec --`.
  std::string on;                     // "windows" or "emulator" if the VM runs there; else empty.
  std::string filter;                 // Text that a case's GROUP/NAME must contain.
  std::string otp;                    // The folder of erl and erlc; empty for those on PATH.
  std::string junit;                  // Where to write a JUnit XML report, if anywhere.
  unsigned jobs = 0;                  // Zero for one on each CPU.
  unsigned seeds = 0;                 // If not zero, each mode runs with every --seed from one to this.
  double timeout_scale = 1;
  bool update = false;
  bool oracle = false;
};

// Returns the exit status: zero if some case passed and none failed. Throws std::runtime_error for unusable options.
int run_golden(const Options& options);

}  // namespace clause::golden
