// vm/launch/launch.cpp: acts on the flags that concern the process itself: its variables, its session and its limits.
#include "vm/launch/launch.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>

#include "bytecode/archive_writer.h"
#include "ports/mapped_file.h"
#include "ports/polite_spin.h"
#include "ports/this_program.h"
#include "vm/code/boot_server.h"
#include "vm/code/code_path.h"
#include "vm/code/otp.h"
#include "vm/data/system_names.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/jit/jit.h"
#include "vm/launch/otp_commands.h"
#include "vm/launch/remote_commands.h"
#include "vm/launch/restart.h"
#include "vm/lifetime/program_files.h"
#include "vm/observe/dirty_work.h"
#include "vm/scheduler/clock.h"
#include "vm/support/machine_resources.h"
#include "vm/term/atom_limit.h"

namespace clause {
namespace {

using ports::system::kListSeparator, ports::system::set_variable;

// Those of every script: -noshell and -boot.
constexpr size_t kUsualFlags = 2;

Words with_plain_arguments(Words words, const Words& plain_arguments) {
  // A script's own flags may hold -extra already.
  if (std::ranges::count(words, "-extra") == 0) words.emplace_back("-extra");
  words.insert(words.end(), plain_arguments.begin(), plain_arguments.end());
  return words;
}

bool has_utf8_locale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* locale = std::getenv(name);
    if (locale == nullptr || *locale == '\0') continue;
    std::string lower = locale;
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower.find(".utf-8") != std::string::npos || lower.find(".utf8") != std::string::npos;
  }
  return false;
}

Words& node_flags() {
  static auto* const flags = new Words;
  return *flags;
}

Words all_words(Words words, bool reads_variables) {
  if (reads_variables) words.insert(words.begin(), node_flags().begin(), node_flags().end());
  return gather_words(words, reads_variables);
}

void launch(const Words& words, PathSettings path, bool reads_variables = true) {
  std::optional<Words> gathered = take_restart_words();
  ErlCommand command(gathered ? std::move(*gathered) : all_words(words, reads_variables));
  static_cast<void>(command.emulator.schedulers());
  for (const auto& [name, value] : command.variables) {
    if (!set_variable(name, value)) throw FlagError("-env: \"" + name + "\" cannot name a variable");
  }
  const std::string names = command.emulator.text("fn").value_or("u");
  names_are_latin1 = names[0] == 'l' || (names[0] == 'a' && !has_utf8_locale());
  if (command.prints_arguments) std::printf("Executing: clause-vm %s\n\n", quoted(command.words).c_str());
  static_cast<void>(std::fflush(stdout));
  if (const char* folders = std::getenv("PATH"); folders != nullptr && command.has("heart") && !path.is_for_erl) {
    set_variable("PATH", folders + (kListSeparator + commands_folder().string()));  // for the program heart
  }
  if (command.is_detached) ports::system::detach();
  path.first = command.values_of("pa");
  path.last = command.values_of("pz");
  path.is_relaxed = command.values_of("code_path_choice") == Words{"relaxed"};
  configure_code_path(std::move(path));
  set_erl_command(std::move(command));
}

const bytecode::Archive& archive_for(const Otp& otp) {
  if (otp.is_packed) {
    const auto* file = new ports::MappedFile(otp.path);
    guard_library_file(otp.path.string(), *file);
    return *new bytecode::Archive(file->bytes());
  }
  bytecode::ArchiveWriter writer;
  const std::string release = std::to_string(otp.release);
  writer.set_property("otp_release", release);
  writer.set_property("erts_version", otp.erts_version);
  // Never destroyed, since schedulers may still be reading it when the program exits.
  static const auto* const bytes = new std::vector(writer.finish());
  static const auto* const archive = new bytecode::Archive(*bytes);
  return *archive;
}

// The flags -loader and -hosts.
void choose_loader() {
  const Words loaders = erl_command().values_of("loader"), hosts = erl_command().values_of("hosts");
  if (loaders.empty() || loaders[0] == "efile") return;
  if (loaders[0] != "inet") throw FlagError("-loader needs one of: efile inet");
  if (hosts.empty()) throw FlagError("-loader inet needs -hosts, with the addresses of the boot servers");
  try {
    use_boot_server(hosts, std::string(program().property("erts_version")));
  } catch (const std::invalid_argument& host) {
    throw FlagError(std::string("-hosts needs IPv4 addresses, and not ") + host.what());
  }
}

// As under OTP's erl, the programs that this one starts find the same commands, and the same libraries.
void pass_commands_on(const Otp& otp) {
  const std::vector<std::filesystem::path> path = folders_in_variable("PATH");
  const std::string own = commands_folder().string();
  if (path.empty() || path[0] != own)
    set_variable("PATH", path.empty() ? own : own + kListSeparator + std::getenv("PATH"));
  set_variable("CLAUSE_OTP", otp.path.string());
}

}  // namespace

void add_node_flags(const Words& flags) {
  if (flags.empty()) return;
  node_flags().insert(node_flags().end(), flags.begin(), flags.end());
  node_flags().emplace_back("--");
}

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

void launch_remote_command(const Words& arguments, std::string_view erl_args, bool is_elixir) {
  const ErlCommand service(all_words(split_quoted(erl_args, Comments::after_hash), /*reads_variables=*/true));
  launch(words_of_remote_command(service, arguments, is_elixir), {}, /*reads_variables=*/false);
}

Program launch_command(std::string_view name, const Words& words) {
  if (name == "erl" && !words.empty() && words[0] == "-man") {
    ports::system::become_program("man", {"man", "-s", "3erl:1:5:7", words.back()});
  }
  const Otp otp = choose_otp("", 0);
  pass_commands_on(otp);
  const char* given_root = std::getenv("ERL_ROOTDIR");
  std::string root = given_root != nullptr ? given_root : "";
  if (root.empty()) root = otp.is_packed ? kPackedRoot : otp.path.generic_string();
  launch(words, {.root = root, .is_for_erl = true}, !is_background_command(name));
  if (erl_command().emulator.text("V")) {
    std::fprintf(stderr, "Erlang (SMP,ASYNC_THREADS) (BEAM) emulator version %s\n", otp.erts_version.c_str());
    std::exit(0);
  }
  return {.archive = &archive_for(otp)};
}

void apply_emulator_flags(SystemOptions& options) {
  choose_loader();
  const EmulatorFlags& flags = erl_command().emulator;
  if (const auto counts = flags.schedulers(); counts && options.schedulers == 0) {
    options.schedulers = counts->configured;
    options.online = counts->online;
  }
  if (const auto counts = flags.dirty_schedulers(options.schedulers != 0 ? options.schedulers : available_cpus())) {
    DirtyWork::wanted.computing = counts->configured;
    DirtyWork::wanted.computing_online = counts->online;
  }
  if (const auto count = flags.number("SDio")) DirtyWork::wanted.waiting = *count;
  if (const auto limit = flags.number("P")) options.process_limit = *limit;
  if (const auto limit = flags.number("Q")) most_ports = *limit;
  if (const auto limit = flags.number("t")) lower_atom_limit(*limit);
  if (const auto mode = flags.text("C"); mode && mode != "multi_time_warp") {
    set_offset_state(mode == "no_time_warp" ? OffsetState::final : OffsetState::preliminary);
  }
  if (flags.text("sbwt") == "none") ports::PoliteSpin::is_allowed = false;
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
