// tools/clause/main.cpp: the command line of `clause`. The only file here that includes CLI11.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "tools/clause/exec/exec.h"
#include "tools/clause/golden/golden.h"
#include "tools/clause/inspect.h"
#include "tools/clause/pack/pack.h"
#include "tools/clause/repl/repl.h"

namespace clause {
namespace {

constexpr int kFailure = 1, kUsageError = 2;

CLI::App* add_pack(CLI::App& app, pack::Options& options) {
  CLI::App* command = app.add_subcommand("pack", "Link a program and the applications it needs into one file");
  command
      ->add_option("INPUT", options.inputs,
                   "A .beam, .erl or .exs file, an escript, an ebin folder, a built project, or a release")
      ->required();
  command->add_option("-o,--output", options.output, "The file to write")->type_name("FILE")->required();
  command->add_option("--main", options.main_module, "The module whose main function starts the program")
      ->type_name("MODULE");
  command->add_option("--otp", options.otp, "The Erlang/OTP whose libraries to pack")->type_name("DIR");
  command->add_option("--app", options.applications, "Also pack this application")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command->add_option("--lib", options.libraries, "Also look for applications in this folder")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command->add_option("--allow", options.allowed, "Pack this though it is private, or a link out of priv")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command->add_option("--exclude", options.excluded, "Leave this file or folder of priv or include out")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command->add_flag("--no-otp", options.without_otp,
                    "Leave OTP's libraries out, for a program that calls none of them");
  command->add_flag("--keep-beams", options.keep_beams, "Keep the original .beam files of libraries too");
  command->add_flag("--compress", options.compress, "Make the file smaller, and a little slower to start");
  CLI::Option* shebang = command->add_flag("--shebang", options.shebang, "Make the file executable, by a #! line");
  CLI::Option* standalone =
      command->add_flag("--standalone", options.standalone, "Write an executable that includes the VM")
          ->excludes(shebang);
  command->add_option("--target", options.target, "For linux-x86_64, linux-aarch64, windows-x86_64 or macos-aarch64")
      ->type_name("TARGET")
      ->needs(standalone);
  return command;
}

CLI::App* add_pack_otp(CLI::App& app, pack::Options& options) {
  CLI::App* command = app.add_subcommand("pack-otp", "Pack all of OTP's libraries, for `pack --otp FILE`");
  command->add_option("-o,--output", options.output, "The file to write")->type_name("FILE")->required();
  command->add_option("--otp", options.otp, "The Erlang/OTP whose libraries to pack")->type_name("DIR");
  return command;
}

// Only clause-vm uses these, so --help does not list them.
CLI::App* add_pack_for_vm(CLI::App& app, const char* name, int input_count, pack::Options& options) {
  CLI::App* command = app.add_subcommand(name)->group("");
  command->add_option("INPUT", options.inputs)->required()->expected(input_count);
  command->add_option("-o", options.output)->required();
  command->add_option("--otp", options.otp);
  return command;
}

CLI::App* add_inspect(CLI::App& app, inspect::Options& options) {
  CLI::App* command = app.add_subcommand("inspect", "List or disassemble a packed file");
  command->add_option("FILE", options.file, "A .cbc, a standalone executable or a .beam")->required();
  command->add_option("TARGET", options.targets, "What to disassemble: MODULE or MODULE:FUNCTION[/ARITY]");
  command->add_flag("--modules", options.list_modules, "List every module");
  command->add_flag("--files", options.list_files, "List every packed file");
  command->add_flag("--verify", options.verify, "Check every checksum and every function");
  return command;
}

CLI::App* add_golden(CLI::App& app, golden::Options& options) {
  CLI::App* command = app.add_subcommand("golden", "Run programs and compare their output with transcripts");
  command->add_option("PATH", options.paths, "Cases, or folders of cases")->required();
  command->add_option("--vm-flags", options.vm_flags, "Flags for clause-vm; repeat to run each case in several modes")
      ->allow_extra_args(false);
  CLI::Option* vm = command->add_option("--vm", options.vm, "Start the VM by this command, such as an emulator's")
                        ->type_name("COMMAND");
  command->add_option("--exec", options.exec, "Give cases this as $EXEC, to start erl on that VM")
      ->type_name("COMMAND")
      ->needs(vm);
  command->add_option("--on", options.on, "Where that VM runs, which decides the cases that are skipped")
      ->check(CLI::IsMember({"windows", "emulator"}))
      ->needs(vm);
  command->add_option("--filter", options.filter, "Run only cases whose GROUP/NAME contains this");
  command->add_option("--otp", options.otp, "The Erlang/OTP that compiles the cases")->type_name("DIR");
  command->add_option("--junit", options.junit, "Write a JUnit XML report")->type_name("FILE");
  command->add_option("-j,--jobs", options.jobs, "Cases to run at once (default: one for each CPU)");
  command->add_option("--timeout-scale", options.timeout_scale, "Multiply every time limit")
      ->check(CLI::PositiveNumber);
  CLI::Option* seeds =
      command->add_option("--seeds", options.seeds, "Run each case with --seed 1, 2 and so on up to this")
          ->check(CLI::Range(1, 1'000'000'000));
  command->add_flag("--update", options.update, "Write each transcript from what the case prints");
  command->add_flag("--oracle", options.oracle, "Run the cases on Erlang/OTP instead")->excludes(seeds, vm);
  return command;
}

CLI::App* add_exec(CLI::App& app, exec::Options& options) {
  CLI::App* command = app.add_subcommand("exec", "Run a command, such as `mix test`, with Clause in place of erl");
  command->add_option("--otp", options.otp, "The Erlang/OTP whose libraries to use")->type_name("DIR");
  CLI::Option* seed =
      command->add_option("--seed", options.seed, "Make the run repeatable")->check(CLI::NonNegativeNumber);
  command->add_option("--seeds", options.seeds, "Run with --seed 1, 2 and so on up to this, until a run fails")
      ->check(CLI::Range(1, 1'000'000'000))
      ->excludes(seed);
  command->footer("The first word that is not one of these flags starts the COMMAND.");
  return command;
}

// Takes the command that `clause exec` is to run out of the words, since its flags are not for CLI11 to read.
std::vector<std::string> take_command(int& count, char** words) {
  if (count < 2 || std::string_view(words[1]) != "exec") return {};
  int start = 2;
  while (start < count && words[start][0] == '-') {
    const std::string_view flag = words[start++];
    if (flag == "--") break;
    if (flag == "--otp" || flag == "--seed" || flag == "--seeds") ++start;
  }
  if (start >= count) return {};
  std::vector<std::string> command(words + start, words + count);
  count = std::string_view(words[start - 1]) == "--" ? start - 1 : start;
  return command;
}

int run(int argc, char** argv) {
  CLI::App app("Runs, packs, inspects and tests programs for clause-vm.", "clause");
  app.set_version_flag("--version", "clause " CLAUSE_VERSION);
  app.require_subcommand(1);
  pack::Options pack_options;
  inspect::Options inspect_options;
  golden::Options golden_options;
  exec::Options exec_options{.command = take_command(argc, argv)};
  int status = 0;
  add_exec(app, exec_options)->callback([&] {
    if (exec_options.command.empty()) throw CLI::RequiredError("COMMAND");
    status = exec::run_exec(exec_options);
  });
  add_pack(app, pack_options)->callback([&] { pack::pack_program(pack_options); });
  add_pack_otp(app, pack_options)->callback([&] { pack::pack_library(pack_options); });
  add_pack_for_vm(app, "pack-overlay", 2, pack_options)->callback([&] { pack::pack_overlay(pack_options); });
  add_pack_for_vm(app, "pack-elixir", 1, pack_options)->callback([&] { pack::pack_elixir(pack_options); });
  add_inspect(app, inspect_options)->callback([&] { inspect::inspect(inspect_options); });
  add_golden(app, golden_options)->callback([&] { status = golden::run_golden(golden_options); });
  std::vector<std::string> repl_inputs;
  app.add_subcommand("repl", "Start an interactive Erlang shell")
      ->callback([&] { repl::run_repl(repl_inputs); })
      ->add_option("INPUT", repl_inputs, "Built projects or folders of modules to load, or one packed file");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    // CLI11 would only say that a subcommand is required.
    const bool is_unknown = app.get_subcommands().empty() && argc > 1;
    const std::string problem = is_unknown ? std::string(argv[1]) + " is not a subcommand" : error.what();
    std::fprintf(stderr, "clause: %s (see --help)\n", problem.c_str());
    return kUsageError;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return status;
}

}  // namespace
}  // namespace clause

int main(int argc, char** argv) {
  try {
    return clause::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clause: %s\n", error.what());
    return clause::kFailure;
  }
}
