// tools/clause/golden/golden.cpp: compiles the cases in batches, packs each once and runs it in every mode.
//
// Threads: workers take batches, then cases, from a shared counter. Each writes only its own case's results and
// folder, and prints a failure with a single call.
#include "tools/clause/golden/golden.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <thread>

#include "tools/clause/golden/cases.h"
#include "tools/clause/golden/languages.h"
#include "tools/clause/golden/report.h"
#include "tools/clause/support/command.h"
#include "tools/clause/support/files.h"
#include "vm/code/otp.h"

namespace clause::golden {
namespace {

using Words = std::vector<std::string>;

constexpr double kToolTimeoutSeconds = 300;
constexpr size_t kBatchSize = 24;  // Large enough to hide erlc's start-up, small enough to keep every worker busy.

void in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::min<size_t>(jobs, count)) {
    workers.emplace_back([&] {
      for (size_t index = next++; index < count && !interrupted(); index = next++) work(index);
    });
  }
}

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || std::strchr("/._-", letter); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

// Must run before any thread starts. The cases' own children see the chosen OTP too.
void prepare_environment(const Options& options) {
  setenv("LANG", "C.UTF-8", 1);
  setenv("LC_ALL", "C.UTF-8", 1);
  setenv("ERL_CRASH_DUMP_SECONDS", "0", 1);
  if (options.otp.empty()) return;
  fs::path folder = fs::absolute(options.otp);
  if (!fs::exists(folder / "erlc")) folder /= "bin";
  if (!fs::exists(folder / "erlc")) throw std::runtime_error("no erlc in " + options.otp);
  const char* path = std::getenv("PATH");
  setenv("PATH", (folder.string() + ":" + (path ? path : "/usr/bin:/bin")).c_str(), 1);
}

// Returns the tool's output, or throws with it.
std::string run_tool(const Words& words, const std::string& folder = "/") {
  const CommandResult outcome = run_command({.words = words, .folder = folder, .timeout_seconds = kToolTimeoutSeconds});
  if (outcome.succeeded()) return outcome.output;
  throw std::runtime_error(fs::path(words[0]).filename().string() + " failed " + outcome.abnormal_end + "\n" +
                           excerpt(outcome.output + outcome.errors, "  "));
}

// The words that start a case's runtime. Cases run in folders of their own, so files are named by absolute paths.
Words runtime_command(const Options& options) {
  Words words = split_words(options.vm);
  if (words.empty()) return {own_vm()};
  for (std::string& word : words) {
    if (word.find('/') != std::string::npos && fs::exists(word)) word = fs::absolute(word);
  }
  return words;
}

std::string exec_command(const Options& options) {
  if (options.oracle) return "env";
  return options.exec.empty() ? own_executable().string() + " exec --" : options.exec;
}

class Runner {
public:
  explicit Runner(const Options& options)
      : options_(options),
        cases_(find_cases(options.paths, options.filter)),
        modes_(options.vm_flags.empty() || options.oracle ? Words{""} : options.vm_flags),
        runtime_(runtime_command(options)),
        exec_(exec_command(options)) {
    if (cases_.empty()) throw std::runtime_error("no case's name contains " + options.filter);
    if (!options.oracle && !fs::exists(vm_)) throw std::runtime_error(vm_.string() + " is missing");
    for (const std::string& mode : modes_) mode_flags_.push_back(split_words(mode));
    if (!std::ranges::all_of(cases_, &Case::is_packed)) choose_compiler();
  }

  std::vector<Result> run() {
    const unsigned jobs = options_.jobs ? options_.jobs : std::max(1U, std::thread::hardware_concurrency());
    const std::vector<Words> batches = plan_compilation();
    in_parallel(batches.size(), jobs, [&](size_t index) {
      try {
        run_tool(batches[index]);
      } catch (const std::runtime_error&) {
        // The batch stopped at a bad case. build() compiles what is missing, and so blames the right one.
      }
    });
    std::vector<Result> results(cases_.size() * modes_.size());
    in_parallel(cases_.size(), jobs, [&](size_t index) { run_case(cases_[index], &results[index * modes_.size()]); });
    return results;
  }

private:
  void choose_compiler() {
    if (options_.oracle) {
      const char* ask = "io:put_chars(erlang:system_info(otp_release)), halt().";
      release_ = std::atoi(run_tool({"erl", "-noshell", "-eval", ask}).c_str());
    } else {
      const Otp otp = choose_otp("", 0);
      release_ = otp.release;
      if (otp.is_packed) compiler_ = {vm_, otp.path};
    }
  }

  // Mirrors the source tree, since cases in different folders may share a name.
  std::string beam_folder(const Case& test) const { return beams_.path().string() + test.folder; }
  Words compiler_for(const Case& test) const {
    Words words = compiler_;
    words.insert(words.end(), {"-W0", "-o", beam_folder(test)});
    return words;
  }

  std::string reason_to_skip(const Case& test, const Words& flags) const {
    if (test.oldest_release > release_) return "needs OTP " + std::to_string(test.oldest_release);
    if (const std::string tool = tool_of(test); !tool.empty() && !find_on_path(tool)) return "needs " + tool;
    const std::string& why_not_here = options_.on == "windows" ? test.why_no_windows : test.why_only_windows;
    if (!why_not_here.empty()) return why_not_here;
    if (options_.on == "emulator" && !test.why_no_emulator.empty()) return test.why_no_emulator;
    if (std::find(flags.begin(), flags.end(), "--gc-stress") != flags.end()) return test.why_no_gc_stress;
    return test.clause_only && options_.oracle ? "for Clause only" : "";
  }

  std::vector<Words> plan_compilation() const {
    std::vector<Words> batches;
    const Case* previous = nullptr;
    for (const Case& test : cases_) {
      if (!test.is_erlang() || !reason_to_skip(test, {}).empty()) continue;
      if (!previous || previous->folder != test.folder || batches.back().size() >= kBatchSize) {
        fs::create_directories(beam_folder(test));
        batches.push_back(compiler_for(test));
      }
      batches.back().push_back(test.file(".erl"));
      previous = &test;
    }
    return batches;
  }

  std::string beam_of(const Case& test, const std::string& folder) const {
    const std::string name = "/" + test.module + ".beam";
    if (!fs::exists(beam_folder(test) + name)) {
      Words compiler = compiler_for(test);
      compiler.push_back(test.program());
      run_tool(compiler);
    }
    fs::copy_file(beam_folder(test) + name, folder + name);
    return folder + name;
  }

  // Leaves the case's .beam and .cbc in `folder`. Returns the file that the VM takes, or the whole command for OTP.
  Words build(const Case& test, const std::string& folder) const {
    if (test.is_packed()) return {test.program()};
    Words inputs = {test.is_erlang() ? beam_of(test, folder) : test.program()};
    if (test.extension == ".gleam") {
      const std::string project = make_gleam_project(test, folder);
      run_tool({"gleam", "build"}, project);
      if (options_.oracle) return gleam_on_otp(test, project);
      inputs = {"--main", test.module, project};
    }
    if (options_.oracle) return {test.is_erlang() ? "escript" : "elixir", inputs[0]};
    const std::string image = folder + "/" + test.module + ".cbc";
    inputs.insert(inputs.begin(), {own_executable(), "pack", "-o", image});
    run_tool(inputs);
    return {image};
  }

  CommandResult execute(const Case& test, const Words& flags, const Words& built, const std::string& folder) const {
    const std::string launcher = folder + "/program";
    std::string script = "#!/bin/sh\nexec";
    for (const Words& part : {options_.oracle ? Words() : runtime_, flags, built}) {
      for (const std::string& word : part) script += " " + shell_quoted(word);
    }
    write_text(launcher, script + " \"$@\"\n");

    Words words = fs::exists(test.file(".sh")) ? Words{"bash", test.file(".sh")} : Words{"sh", launcher};
    words.insert(words.end(), test.arguments.begin(), test.arguments.end());
    std::string for_commands = "CLAUSE_FLAGS=";
    for (const std::string& flag : flags) for_commands += flag + ' ';
    const std::string beams = test.is_packed() ? test.folder : folder;
    const TemporaryFolder scratch;
    return run_command({.words = words,
                        .folder = scratch.path(),
                        .input = read_text(test.file(".in")).value_or(""),
                        .variables = {"PROGRAM=sh " + launcher, "EXEC=" + exec_, "BEAMS=" + beams, for_commands},
                        .timeout_seconds = test.timeout_seconds * options_.timeout_scale});
  }

  // Empty if the outcome is the expected one. Only the first run may update; the others must then agree with it.
  std::string judge(const Case& test, bool is_first_run, const CommandResult& outcome) const {
    std::string faults;
    if (!outcome.abnormal_end.empty()) {
      faults = outcome.abnormal_end + "\n";
    } else if (outcome.status != test.status) {
      faults = "exit status " + std::to_string(outcome.status) + ", expected " + std::to_string(test.status) + "\n";
    }
    const std::optional<std::string> expected = read_text(test.file(".out"));
    if (expected != outcome.output) {
      if (options_.update && is_first_run && faults.empty()) {
        write_text(test.file(".out"), outcome.output);
        std::printf("UPDATED %s\n", test.name().c_str());
      } else {
        faults += expected ? describe_difference(*expected, outcome.output) : "no transcript; --update writes one\n";
      }
    }
    return faults.empty() ? faults : faults + excerpt(outcome.errors, "  stderr: ");
  }

  // Gives the faults. Of several seeds, only the first that fails is reported.
  std::string run_mode(const Case& test, size_t mode, const Words& built, const std::string& folder) const {
    if (options_.seeds == 0) return judge(test, mode == 0, execute(test, mode_flags_[mode], built, folder));
    for (unsigned seed = 1; seed <= options_.seeds && !interrupted(); ++seed) {
      Words flags = mode_flags_[mode];
      flags.insert(flags.end(), {"--seed", std::to_string(seed)});
      const std::string faults = judge(test, mode == 0 && seed == 1, execute(test, flags, built, folder));
      if (!faults.empty()) return "seed " + std::to_string(seed) + ": " + faults + replay_line(test, mode, seed);
    }
    return {};
  }

  std::string replay_line(const Case& test, size_t mode, unsigned seed) const {
    const std::string flags = modes_[mode] + (modes_[mode].empty() ? "" : " ") + "--seed " + std::to_string(seed);
    return "  replay: clause golden " + (options_.otp.empty() ? "" : "--otp " + shell_quoted(options_.otp) + " ") +
           (options_.vm.empty() ? "" : "--vm " + shell_quoted(options_.vm) + " ") +
           "--vm-flags=" + shell_quoted(flags) + " " + shell_quoted(fs::proximate(test.program())) + "\n";
  }

  void run_case(const Case& test, Result* results) const {
    std::optional<TemporaryFolder> folder;
    Words built;
    for (size_t mode = 0; mode < modes_.size(); ++mode) {
      const std::string skip = reason_to_skip(test, mode_flags_[mode]);
      Result& result = results[mode];
      result = {test.group(), test.module + (modes_[mode].empty() ? "" : " [" + modes_[mode] + "]"), Verdict::skipped,
                skip};
      if (!skip.empty()) continue;
      try {
        if (built.empty()) built = build(test, folder.emplace().path());
        const auto start = std::chrono::steady_clock::now();
        result.detail = run_mode(test, mode, built, folder->path());
        result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      } catch (const std::runtime_error& error) {
        result.detail = error.what();
        if (!result.detail.ends_with('\n')) result.detail += '\n';
      }
      if (interrupted()) return;
      result.verdict = result.detail.empty() ? Verdict::passed : Verdict::failed;
      if (result.verdict == Verdict::passed) continue;
      const bool as_before = mode > 0 && result.detail == results[mode - 1].detail;
      std::printf("FAIL %s/%s: %s", result.group.c_str(), result.name.c_str(),
                  as_before ? "as in the previous mode\n" : result.detail.c_str());
      std::fflush(stdout);
    }
  }

  const Options& options_;
  const std::vector<Case> cases_;
  const Words modes_;
  std::vector<Words> mode_flags_;
  const fs::path vm_ = own_vm();
  const Words runtime_;
  const std::string exec_;
  const TemporaryFolder beams_;
  Words compiler_ = {"erlc"};
  int release_ = 0;
};

}  // namespace

int run_golden(const Options& options) {
  prepare_environment(options);
  catch_interrupts();
  const std::vector<Result> results = Runner(options).run();
  if (interrupted()) throw std::runtime_error("interrupted");
  if (!options.junit.empty()) write_text(options.junit, junit_report(results));
  std::printf("%s\n", summarise(results).c_str());
  return count_verdicts(results, Verdict::passed) > 0 && count_verdicts(results, Verdict::failed) == 0 ? 0 : 1;
}

}  // namespace clause::golden
