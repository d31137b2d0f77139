// vm/main.cpp: clause-vm. Maps the program, then becomes the first scheduler.
#include <cstdio>
#include <system_error>

#include "vm/code/library.h"
#include "vm/command_line.h"
#include "vm/jit/jit.h"
#include "vm/memory/collector.h"
#include "vm/port/lifetime.h"
#include "vm/scheduler/system.h"
#include "vm/standalone.h"
#include "vm/support/log.h"

namespace clause {
namespace {

void apply_settings(const CommandLine& line) {
  set_log_level(line.log_level);
  collect_at_every_allocation = line.collect_always;
  jit::settings.enabled = !line.no_jit && jit::is_supported();
  if (line.jit_all) jit::settings.threshold = 0;
  jit::settings.dump_ir = line.dump_ir;
  jit::settings.dump_assembly = line.dump_assembly;
  jit::settings.perf_map = line.perf_map;
}

int run_program(const CommandLine& line) {
  try {
    const bytecode::MappedFile file(line.file);
    const bytecode::Archive archive(bytecode::Archive::attached_to(file.bytes()).value_or(file.bytes()));
    if (archive.main_module().empty()) throw bytecode::FormatError("it is a library, with no main/1 to call");
    set_program({&archive, line.file, line.arguments});
    start_ports();
    Heap scratch;
    run_system({.schedulers = line.schedulers}, "init"_atom, "boot"_atom, Parcel(scratch.list(Term::nil())));
  } catch (const bytecode::FormatError& error) {
    std::fprintf(stderr, "clause-vm: %s: %s\n", line.file.c_str(), error.what());
  } catch (const std::system_error& error) {
    std::fprintf(stderr, "clause-vm: %s\n", error.what());
  }
  return 1;
}

}  // namespace
}  // namespace clause

int main(int count, char** words) {
  const clause::CommandLine line =
      clause::parse_command_line(clause::with_attached_program({words + 1, words + count}));
  clause::apply_settings(line);
  return clause::run_program(line);
}
