// vm/script/elixir.cpp: looks at a script's lines, and along PATH.
#include "vm/script/elixir.h"

#include "bytecode/bytes.h"
#include "bytecode/escript.h"
#include "ports/descriptors.h"
#include "ports/file_system.h"
#include "ports/helper_process.h"
#include "ports/this_program.h"
#include "vm/code/otp.h"

namespace clause {
namespace {

namespace fs = std::filesystem;

bool holds_elixir(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "elixir/ebin/elixir.app", ignored);
}

// A version manager puts a program of its own on PATH. Elixir's own script can say what it would start, and with that
// where it lies, in a few milliseconds.
fs::path libraries_reported_by(const fs::path& command) {
  constexpr std::string_view kFlag = "-pa ", kEnd = "/elixir/ebin";
  const std::vector<uint8_t> output = ports::run_in_helper_process([&](int result) {
    ports::system::pass_descriptor_as(result, ports::kStandardOutput);
    ports::system::set_variable("ELIXIR_CLI_DRY_RUN", "1");
    ports::system::become_program(command.string(), {command.string(), "-e", ":ok"});
  });
  const std::string_view words = bytecode::as_text(output);
  const size_t end = words.find(kEnd);
  const size_t flag = words.rfind(kFlag, end);
  if (end == std::string_view::npos || flag == std::string_view::npos) return {};
  return words.substr(flag + kFlag.size(), end - flag - kFlag.size());
}

}  // namespace

bool is_elixir_script(const fs::path& path, std::string_view contents) {
  const fs::path extension = path.extension();
  if (extension == ".exs") return true;
  if (!contents.starts_with("#!") || extension == ".erl" || extension == ".escript") return false;
  const bytecode::Escript script(contents);
  if (script.kind != bytecode::Escript::Kind::source) return false;
  const std::string_view first_line = contents.substr(0, contents.find_first_of("\r\n"));
  if (first_line.ends_with("elixir")) return true;
  const size_t last = script.body.find_last_not_of(" \t\r\n");
  if (first_line.ends_with("escript") || last == std::string_view::npos) return false;
  const auto has = [&](std::string_view text) { return contents.find(text) != std::string_view::npos; };
  if (has("\ndefmodule ")) return true;
  // An Erlang script ends with a full stop, or else has a main function or an attribute and is a mistake.
  return script.body[last] != '.' && !has("\n-") && !has("\n%%") && !has("\nmain(") && !has("\nmain (");
}

fs::path find_elixir_libraries() {
  for (const fs::path& folder : folders_in_variable("ERL_LIBS")) {
    if (holds_elixir(folder)) return fs::canonical(folder);
  }
  for (const fs::path& folder : folders_in_variable("PATH")) {
    if (!ports::may_execute((folder / "elixir").string())) continue;
    fs::path libraries = fs::canonical(folder / "elixir").parent_path().parent_path() / "lib";
    if (!holds_elixir(libraries)) libraries = libraries_reported_by(folder / "elixir");
    return holds_elixir(libraries) ? fs::canonical(libraries) : fs::path();
  }
  return {};
}

}  // namespace clause
