// vm/code/code_path.h: the folders that modules are looked for in, and where that search ends.
//
// The path is here, and not in a process, so that a call can load its module without running any Erlang code.
// Threads: any, after configure_code_path(). A change replaces the whole path; the code server puts changes in order.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vm/code/library.h"

namespace clause {

using CodePath = std::vector<std::string>;

struct PathSettings {
  std::string root{kPackedRoot};  // code:root_dir/0; OTP's applications are in its folder lib
  CodePath first;                 // from -pa, in the order given
  CodePath last;                  // from -pz
  bool is_relaxed = false;        // from -code_path_choice
  bool is_for_erl = false;        // or another of OTP's commands, and not for a program
};

// Before the first process.
void configure_code_path(PathSettings settings);
const std::string& code_root();

// The folder, if it is there. With a relaxed choice, APP/ebin may also stand for APP.ez/APP/ebin, and the reverse.
std::optional<std::string> existing_folder(const std::string& folder);

enum class CodeMode : bool { interactive, embedded };

// The path at the start: -pa, a boot script's folders, ERL_LIBS, OTP, the current folder and -pz.
CodePath initial_code_path(std::span<const std::string> boot_folders, CodeMode mode);
std::shared_ptr<const CodePath> code_path();
void set_code_path(CodePath path);

// In embedded mode, a call does not load a file.
CodeMode code_mode();
void set_code_mode(CodeMode mode);

struct ModuleSource {
  enum class Kind : uint8_t { none, packed, file };
  Kind kind = Kind::none;
  std::string file;
};

// The VM's own modules always win. Any other packed module is found in its own folder, or else after the whole path.
ModuleSource find_module(std::string_view name);
std::optional<std::string> find_in_folders(std::span<const std::string> folders, std::string_view file_name);

// The file that a packed module stands for. Empty for one of the VM's own that OTP would have preloaded, or lacks.
std::string nominal_file(std::string_view module);

}  // namespace clause
