// vm/main.cpp: clause-vm. Maps the program, then becomes the first scheduler.
#include <malloc.h>

#include <cstdio>

#include "vm/code/library.h"
#include "vm/command_line.h"
#include "vm/jit/jit.h"
#include "vm/memory/heap.h"
#include "vm/observe/profiler.h"
#include "vm/observe/state_report.h"
#include "vm/port/port_table.h"
#include "vm/process/boot.h"
#include "vm/scheduler/seeded.h"
#include "vm/scheduler/system.h"
#include "vm/script/script.h"
#include "vm/standalone.h"
#include "vm/support/log.h"
#include "vm/support/machine_resources.h"
#include "vm/system/lifetime.h"
#include "vm/system/program_files.h"

namespace clause {
namespace {

constexpr int kCompileErrorStatus = 127;  // as escript's
constexpr int kDeadlockStatus = 70;

void end_in_deadlock() {
  report_state("deadlock: every process waits, and no timer or port is left", [] { halt_system(kDeadlockStatus); });
}

// By default malloc gives memory back so eagerly that buffers which come and go fault their pages in every time.
void tune_malloc() {
  constexpr int kMegabyte = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 4 * kMegabyte);
  mallopt(M_TRIM_THRESHOLD, 8 * kMegabyte);
}

void apply_settings(const CommandLine& line) {
  tune_malloc();
  set_log_level(line.log_level);
  collect_at_every_allocation = line.collect_always;
  set_memory_limit(line.max_memory);
  if (!line.profile.empty()) start_profiler(line.profile);
  if (line.seed) seed_run({*line.seed, [] { return port_count() != 0; }, end_in_deadlock});
  // Native code counts reductions in its own way, so it would be preempted at other points.
  jit::settings.enabled = !line.no_jit && !line.seed && jit::is_supported();
  if (line.jit_all) jit::settings.threshold = 0;
  jit::settings.dump_ir = line.dump_ir;
  jit::settings.dump_assembly = line.dump_assembly;
  jit::settings.perf_map = line.perf_map;
}

// A script is compiled before this, so the flags do not apply to its compiler.
[[noreturn]] void boot(Program program, const CommandLine& line) {
  apply_settings(line);
  program.path = line.file;
  program.arguments = line.arguments;
  set_program(std::move(program));
  start_ports();
  Heap scratch;
  run_system({.schedulers = line.seed ? 1 : line.schedulers}, "init"_atom, "boot"_atom,
             Parcel(scratch.list(Term::nil())));
}

int run_program(const CommandLine& line) {
  try {
    if (line.evaluates) boot(open_own_program("clause_eval"), line);
    const bytecode::MappedFile file(line.file);
    const bytecode::Bytes contents = bytecode::Archive::attached_to(file.bytes()).value_or(file.bytes());
    if (is_script(line.file, contents)) {
      if (const std::optional<Program> script = open_script(line.file, contents)) boot(*script, line);
      return kCompileErrorStatus;
    }
    const bytecode::Archive archive(contents);
    if (archive.main_module().empty()) throw bytecode::FormatError("it is a library, with no main/1 to call");
    guard_program_file(line.file, file);
    boot({&archive}, line);
  } catch (const bytecode::FormatError& error) {
    std::fprintf(stderr, "clause-vm: %s: %s\n", line.file.c_str(), error.what());
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "clause-vm: %s\n", error.what());
  }
  return 1;
}

}  // namespace
}  // namespace clause

int main(int count, char** words) {
  const clause::CommandLine line =
      clause::parse_command_line(clause::with_attached_program({words + 1, words + count}));
  return clause::run_program(line);
}
