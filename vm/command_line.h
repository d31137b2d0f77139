// vm/command_line.h: clause-vm's arguments. Main thread only.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clause {

struct CommandLine {
  size_t schedulers = 0;
  size_t max_memory = 0;  // bytes; zero for the default
  std::optional<uint64_t> seed;
  std::string profile;
  bool no_jit = false;
  std::optional<uint32_t> jit_after;
  bool jit_all = false;
  bool dump_ir = false;
  bool dump_assembly = false;
  bool perf_map = false;
  bool collect_always = false;
  std::string log_level = "warning";
  bool evaluates = false;               // -e: there is no file, and the first argument is the expression
  bool is_otp_command = false;          // erl or one of its kin, which `file` names
  bool starts_shell = false;            // in place of main/1
  std::vector<std::string> node_flags;  // as erl takes them
  std::string file;
  std::vector<std::string> arguments;
};

// Exits after --help or --version, or with status 2 after a mistake.
CommandLine parse_command_line(std::vector<std::string> words);

}  // namespace clause
