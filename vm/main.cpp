// vm/main.cpp: clause-vm. Maps the program, then becomes the first scheduler.
#include <cstdio>

#include "bytecode/escript.h"
#include "ports/this_program.h"
#include "vm/code/library.h"
#include "vm/command_line.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/jit/jit.h"
#include "vm/launch/launch.h"
#include "vm/launch/otp_commands.h"
#include "vm/launch/restart.h"
#include "vm/lifetime/lifetime.h"
#include "vm/lifetime/program_files.h"
#include "vm/memory/heap.h"
#include "vm/observe/profiler.h"
#include "vm/observe/state_report.h"
#include "vm/process/boot.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/seeded.h"
#include "vm/scheduler/system.h"
#include "vm/script/release.h"
#include "vm/script/script.h"
#include "vm/standalone.h"
#include "vm/support/log.h"
#include "vm/support/machine_resources.h"
#include "vm/support/system_allocator.h"

namespace clause {
namespace {

constexpr int kCompileErrorStatus = 127;  // as escript's
constexpr int kDeadlockStatus = 70;

void end_in_deadlock() {
  report_state("deadlock: every process waits, and no timer or port is left", [] { halt_system(kDeadlockStatus); });
}

void apply_settings(const CommandLine& line) {
  tune_allocator();
  set_log_level(line.log_level);
  collect_at_every_allocation = line.collect_always;
  set_memory_limit(line.max_memory);
  if (!line.profile.empty()) start_profiler(line.profile);
  if (line.seed) seed_run({*line.seed, [] { return port_count() != 0; }, end_in_deadlock});
  if (line.seed && line.is_otp_command) start_virtual_os_clock_today();
  // Native code counts reductions in its own way, so it would be preempted at other points.
  jit::settings.enabled = !line.no_jit && !line.seed && jit::is_supported();
  if (line.jit_after) jit::settings.threshold = *line.jit_after;
  if (line.jit_all) jit::settings.threshold = 0;
  jit::settings.dump_ir = line.dump_ir;
  jit::settings.dump_assembly = line.dump_assembly;
  jit::settings.perf_map = line.perf_map;
}

// A script is compiled before this, so the flags do not apply to its compiler.
[[noreturn]] void boot(Program program, const CommandLine& line) {
  apply_settings(line);
  SystemOptions options{.schedulers = line.seed ? 1 : line.schedulers};
  // A flag of erl's own says more than the variable that every erl inherits.
  if (line.is_otp_command && !line.seed && erl_command().emulator.schedulers()) options.schedulers = 0;
  program.path = line.file;
  program.arguments = line.arguments;
  set_program(std::move(program));
  apply_emulator_flags(options);
  start_ports();
  Heap scratch;
  run_system(options, "init"_atom, "boot"_atom,
             Parcel(scratch.list(has_boot_work() ? "with_flags"_atom : Term::nil())));
}

// As under escript, the program's path is the first plain argument.
Words path_and_arguments(const CommandLine& line) {
  Words words = line.arguments;
  words.insert(words.begin(), line.file);
  ports::system::set_variable("ESCRIPT_NAME", line.file);
  return words;
}

Program launch_packed(const bytecode::Archive& archive, const CommandLine& line) {
  if (line.starts_shell && !archive.has_module("shell")) throw bytecode::FormatError("it was packed without the shell");
  const std::string shell_flags = line.starts_shell ? "\n+Bc -user clause_repl" : "";
  if (!archive.property("erl_args").empty()) {
    const ReleaseStart start = prepare_release(archive, line.arguments);
    add_node_flags(start.node_flags);
    if (start.is_remote_command) {
      launch_remote_command(start.plain_arguments, start.erl_args, start.is_elixir);
    } else {
      launch_release(start.plain_arguments, start.erl_args + shell_flags);
    }
    return {.archive = &archive, .script = start.settings};
  }
  if (line.starts_shell) {
    launch_release(line.arguments, shell_flags);
    return {.archive = &archive, .script = modules_for_older_file(archive)};
  }
  if (archive.main_module().empty()) throw bytecode::FormatError("it is a library, with no main/1 to call");
  const bool with_path = archive.property("plain_arguments") != "without_path";
  launch_script(with_path ? path_and_arguments(line) : line.arguments, archive.property("flags"));
  return {.archive = &archive, .script = modules_for_older_file(archive)};
}

int run_program(const CommandLine& line) {
  try {
    add_node_flags(line.node_flags);
    if (line.evaluates) {
      if (line.starts_shell) throw std::runtime_error("--shell needs a packed file");
      launch_script(path_and_arguments(line), "");
      boot(open_own_program("clause_eval"), line);
    }
    const ports::MappedFile file(line.file);
    const bytecode::Bytes contents = bytecode::Archive::attached_to(file.bytes()).value_or(file.bytes());
    if (is_script(line.file, contents)) {
      if (line.starts_shell) throw bytecode::FormatError("a shell can load only a packed file; pack this one first");
      launch_script(path_and_arguments(line), bytecode::Escript(bytecode::as_text(contents)).flags);
      if (const std::optional<Program> script = open_script(line.file, contents)) boot(*script, line);
      return kCompileErrorStatus;
    }
    const bytecode::Archive archive(contents);
    Program program = launch_packed(archive, line);
    guard_program_file(line.file, file);
    boot(std::move(program), line);
  } catch (const bytecode::FormatError& error) {
    std::fprintf(stderr, "clause-vm: %s: %s\n", line.file.c_str(), error.what());
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "clause-vm: %s\n", error.what());
  }
  return 1;
}

// Under the name of one of OTP's commands, every argument is that command's, and the VM's flags are in a variable.
// Gives nothing under any other name.
std::optional<int> run_command(const std::string& name, const Words& arguments) {
  try {
    std::optional<Words> words = words_of_command(name, arguments);
    if (!words) return std::nullopt;
    const char* variable = std::getenv("CLAUSE_FLAGS");
    Words flags = split_at_blanks(variable != nullptr && !is_background_command(name) ? variable : "");
    flags.push_back(name);
    CommandLine line = parse_command_line(std::move(flags));
    line.is_otp_command = true;
    add_node_flags(line.node_flags);
    boot(launch_command(name, *words), line);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
    return name == "escript" ? kCompileErrorStatus : 1;
  }
}

int run(std::string_view own_path, const Words& arguments) {
  Words words = with_attached_program(arguments);
  if (const bool is_standalone = words.size() != arguments.size(); !is_standalone) {
    if (const auto status = run_command(ports::system::command_name(own_path), arguments)) return *status;
  }
  return run_program(parse_command_line(std::move(words)));
}

}  // namespace
}  // namespace clause

int main(int count, char** words) {
  clause::ports::system::prepare_program();
  clause::remember_arguments(words);
  return clause::run(words[0], {words + 1, words + count});
}
