// vm/launch/launch.cpp: acts on the flags that concern the process itself: its variables, its session and its limits.
#include "vm/launch/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "bytecode/archive_writer.h"
#include "vm/code/code_path.h"
#include "vm/code/otp.h"
#include "vm/data/system_names.h"
#include "vm/jit/jit.h"
#include "vm/launch/restart.h"
#include "vm/port/port_table.h"
#include "vm/system/program_files.h"
#include "vm/term/atom_limit.h"

namespace clause {
namespace {

// Those of every script: -noshell and -boot.
constexpr size_t kUsualFlags = 2;

Words with_plain_arguments(Words words, const Words& plain_arguments) {
  // A script's own flags may hold -extra already.
  if (std::ranges::count(words, "-extra") == 0) words.emplace_back("-extra");
  words.insert(words.end(), plain_arguments.begin(), plain_arguments.end());
  return words;
}

// The second fork leaves a process that leads no session, and so can never gain a terminal.
void detach() {
  for (const bool is_first : {true, false}) {
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "-detached");
    if (child > 0) _exit(0);
    if (is_first) setsid();
  }
  const int nothing = open("/dev/null", O_RDWR);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, descriptor);
  if (nothing > STDERR_FILENO) close(nothing);
}

void refuse_booting_from_other_node(const ErlCommand& command) {
  for (const char* name : {"master", "hosts"}) {
    if (command.has(name))
      throw FlagError(std::string("-") + name + ": Clause cannot take its files from another node");
  }
}

bool has_utf8_locale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* locale = std::getenv(name);
    if (locale != nullptr && *locale != '\0')
      return strcasestr(locale, ".UTF-8") != nullptr || strcasestr(locale, ".utf8") != nullptr;
  }
  return false;
}

void launch(const Words& words, PathSettings path, bool reads_variables = true) {
  std::optional<Words> gathered = take_restart_words();
  ErlCommand command(gathered ? std::move(*gathered) : gather_words(words, reads_variables));
  static_cast<void>(command.emulator.schedulers());
  refuse_booting_from_other_node(command);
  for (const auto& [name, value] : command.variables) {
    if (setenv(name.c_str(), value.c_str(), 1) != 0) throw FlagError("-env: \"" + name + "\" cannot name a variable");
  }
  const std::string names = command.emulator.text("fn").value_or("u");
  names_are_latin1 = names[0] == 'l' || (names[0] == 'a' && !has_utf8_locale());
  if (command.prints_arguments) std::printf("Executing: clause-vm %s\n\n", quoted(command.words).c_str());
  static_cast<void>(std::fflush(stdout));
  if (const char* folders = std::getenv("PATH"); folders != nullptr && command.has("heart") && !path.is_for_erl) {
    setenv("PATH", std::string(folders).append(":").append(commands_folder()).c_str(), 1);  // for the program heart
  }
  if (command.is_detached) detach();
  path.first = command.values_of("pa");
  path.last = command.values_of("pz");
  path.is_relaxed = command.values_of("code_path_choice") == Words{"relaxed"};
  configure_code_path(std::move(path));
  set_erl_command(std::move(command));
}

const bytecode::Archive& archive_for(const Otp& otp) {
  if (otp.is_packed) {
    const auto* file = new bytecode::MappedFile(otp.path);
    guard_library_file(otp.path, *file);
    return *new bytecode::Archive(file->bytes());
  }
  bytecode::ArchiveWriter writer;
  const std::string release = std::to_string(otp.release);
  writer.set_property("otp_release", release);
  writer.set_property("erts_version", otp.erts_version);
  return *new bytecode::Archive(*new std::vector(writer.finish()));
}

// As under OTP's erl, the programs that this one starts find the same commands, and the same libraries.
void pass_commands_on(const Otp& otp) {
  const std::vector<std::filesystem::path> path = folders_in_variable("PATH");
  const std::string own = commands_folder();
  if (path.empty() || path[0] != own) setenv("PATH", (path.empty() ? own : own + ':' + std::getenv("PATH")).c_str(), 1);
  setenv("CLAUSE_OTP", otp.path.c_str(), 1);
}

}  // namespace

void launch_script(const Words& plain_arguments, std::string_view script_flags) {
  Words words = {"-noshell", "-boot", "$ROOT/no_dot_erlang", "--"};
  std::ranges::move(split_at_blanks(script_flags), std::back_inserter(words));
  words.insert(std::ranges::find(words, "-extra"), {"-s", "init", "run_main"});
  launch(with_plain_arguments(std::move(words), plain_arguments), {});
}

void launch_release(const Words& plain_arguments, std::string_view erl_args) {
  Words words = split_quoted(erl_args, Comments::after_hash);
  // Of two boot scripts, the first counts.
  words.insert(std::ranges::find(words, "-extra"), {"-boot", "$ROOT/no_dot_erlang"});
  launch(with_plain_arguments(std::move(words), plain_arguments), {});
}

Program launch_command(std::string_view name, const Words& words) {
  if (name == "erl" && !words.empty() && words[0] == "-man") {
    execlp("man", "man", "-s", "3erl:1:5:7", words.back().c_str(), nullptr);
    throw std::system_error(errno, std::generic_category(), "man");
  }
  const Otp otp = choose_otp("", 0);
  pass_commands_on(otp);
  const char* root = std::getenv("ERL_ROOTDIR");
  if (root == nullptr || *root == '\0') root = otp.is_packed ? kPackedRoot.data() : otp.path.c_str();
  launch(words, {.root = root, .is_for_erl = true}, name != "heart");
  if (erl_command().emulator.text("V")) {
    std::fprintf(stderr, "Erlang (SMP,ASYNC_THREADS) (BEAM) emulator version %s\n", otp.erts_version.c_str());
    std::exit(0);
  }
  return {.archive = &archive_for(otp)};
}

void apply_emulator_flags(SystemOptions& options) {
  const EmulatorFlags& flags = erl_command().emulator;
  // The schedulers that are not online would do no work, so they are not made.
  if (const auto counts = flags.schedulers(); counts && options.schedulers == 0) options.schedulers = counts->online;
  if (const auto limit = flags.number("P")) options.process_limit = *limit;
  if (const auto limit = flags.number("Q")) most_ports = *limit;
  if (const auto limit = flags.number("t")) lower_atom_limit(*limit);
  if (flags.text("JPperf").value_or("false") != "false") jit::settings.perf_map = true;
  if (erl_command().values_of("emu_flavor") == Words{"emu"}) jit::settings.enabled = false;
}

bool has_boot_work() {
  const ErlCommand& command = erl_command();
  const bool only_runs_main = command.actions.size() == 1 && command.actions[0].values == Words{"init", "run_main"};
  return !only_runs_main || command.flags.size() != kUsualFlags || !command.emulator.empty() ||
         std::getenv("ERL_FULLSWEEP_AFTER") != nullptr;
}

}  // namespace clause
