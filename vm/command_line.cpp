// vm/command_line.cpp: describes the flags to CLI11, and keeps the program's own arguments from it.
#include "vm/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>

namespace clause {
namespace {

constexpr int kUsageStatus = 2;

constexpr size_t kLeastMemory = size_t{32} << 20, kMostMemory = size_t{1} << 60;

// These two give a complaint, or nothing. The library alone would let a number wrap around.
std::string to_bytes(std::string& text) {
  size_t bytes = 0;
  try {
    if (!CLI::AsSizeValue(false)(text).empty() || !CLI::detail::lexical_cast(text, bytes)) bytes = 0;
  } catch (const CLI::ValidationError&) {
    bytes = 0;
  }
  return bytes >= kLeastMemory && bytes <= kMostMemory
             ? ""
             : "expected a whole number with a unit, such as 500M, of at least 32M";
}

std::string check_seed(const std::string& text) {
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  return error == std::errc() && end == text.data() + text.size() ? "" : "expected a whole number below 2^64";
}

std::string check_word(const std::string& text) {
  return text.empty() || text[0] == '-' || text[0] == '+' ? "must not be empty, or start with - or +" : "";
}

void describe(CLI::App& app, CommandLine& line) {
  app.footer("Calls main/1 of the program in FILE with the ARGUMENTS, which are all the program's own.");
  app.set_version_flag("--version", "clause-vm " CLAUSE_VERSION);
  app.add_option("-e", "Evaluate this in place of a FILE, with the arguments in Args, and print the value")
      ->type_name("EXPRESSION")
      ->expected(1);
  CLI::Option* schedulers =
      app.add_option("--schedulers", line.schedulers, "Scheduler threads (default: one for each CPU)")
          ->check(CLI::Range(1, 1024));
  app.add_option("--max-memory", line.max_memory,
                 "Kill a runaway process at this size, such as 500M (default: 85% of memory)")
      ->transform(CLI::Validator(to_bytes, ""))
      ->type_name("SIZE");
  CLI::Option* seed = app.add_option("--seed", line.seed, "Make the run repeatable: one scheduler, a virtual clock")
                          ->check(CLI::Validator(check_seed, ""))
                          ->excludes(schedulers);
  app.add_option("--profile", line.profile, "Write where the time went, as folded stacks")->type_name("FILE");
  app.add_flag("--shell", line.starts_shell, "Start a shell with a packed file's modules, in place of main/1");
  const auto add_node_option = [&](const char* name, const char* flag, const char* description) {
    const auto pass_on = [&line, flag](const std::string& value) {
      line.node_flags.insert(line.node_flags.end(), {flag, value});
    };
    return app.add_option_function<std::string>(name, pass_on, description)->check(CLI::Validator(check_word, ""));
  };
  add_node_option("--name", "-name", "Be a node with this long name, such as app@10.0.0.1")
      ->excludes(add_node_option("--sname", "-sname", "Be a node with this short name"));
  add_node_option("--cookie", "-setcookie", "The node's cookie (default: that in ~/.erlang.cookie)");
  CLI::Option* no_jit = app.add_flag("--no-jit", line.no_jit, "Only interpret");
  const std::string group = "For work on the VM";
  app.add_flag("--jit-all", line.jit_all, "Compile each function before its first call")
      ->excludes(no_jit, seed)
      ->group(group);
  app.add_option("--jit-after", line.jit_after, "Compile a function once it has been called this often (default: 100)")
      ->check(CLI::Range(1, 1000000))
      ->excludes(no_jit, seed)
      ->group(group);
  app.add_flag("--dump-ir", line.dump_ir, "Print the JIT's IR on standard error")->group(group);
  app.add_flag("--dump-asm", line.dump_assembly, "Print the JIT's assembly on standard error")->group(group);
  app.add_flag("--perf-map", line.perf_map, "Name native code for perf, in /tmp/perf-PID.map")->group(group);
  app.add_flag("--gc-stress", line.collect_always, "Collect garbage at every allocation")->group(group);
  app.add_option("--log-level", line.log_level, "The least that the VM itself reports (default: warning)")
      ->check(CLI::IsMember({"debug", "warning", "off"}))
      ->group(group);
}

// How many of the words are the VM's flags and their values. Like a file, -e ends them.
size_t count_flags(const CLI::App& app, const std::vector<std::string>& words) {
  size_t count = 0;
  while (count < words.size() && words[count].starts_with('-') && words[count] != "--") {
    if (words[count] == "-e") break;
    const CLI::Option* option = app.get_option_no_throw(words[count]);
    count += option != nullptr && option->get_expected_min() > 0 ? 2 : 1;
  }
  return std::min(count, words.size());
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> words) {
  CommandLine line;
  // Most runs give no flag, and building the parser would be a tenth of their start-up.
  if (words.empty() || words[0].starts_with('-')) {
    CLI::App app("Runs an Erlang, Elixir or Gleam program.", "clause-vm");
    app.allow_windows_style_options(false);  // A path may start with a slash there too.
    describe(app, line);
    app.add_option("FILE", line.file, "A .cbc file, Erlang source, an escript or a .beam file")->required();
    app.add_option("ARGUMENTS", line.arguments);
    size_t count = count_flags(app, words);
    line.evaluates = count < words.size() && words[count] == "-e";
    if (count < words.size() && words[count] == "--") ++count;
    const auto end = words.begin() + static_cast<ptrdiff_t>(std::min(count + 1, words.size()));
    std::vector<std::string> reversed(std::make_reverse_iterator(end), words.rend());
    if (line.evaluates && end != words.end()) reversed.insert(reversed.begin() + 1, "--");
    try {
      app.parse(reversed);
      if (app.count("-e") != 0 && !line.evaluates) throw CLI::ValidationError("-e must be a word of its own");
    } catch (const CLI::Success& done) {
      std::exit(app.exit(done));
    } catch (const CLI::ParseError& error) {
      std::fprintf(stderr, "clause-vm: %s (see --help)\n", error.what());
      std::exit(kUsageStatus);
    }
    words.erase(words.begin(), end - 1);
  }
  line.file = words[0];
  line.arguments.assign(words.begin() + 1, words.end());
  return line;
}

}  // namespace clause
