// vm/script/release.cpp: sets variables, fills in templates, and puts the flags together.
#include "vm/script/release.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>

#include "bytecode/archive_writer.h"
#include "ports/file_calls.h"
#include "ports/helper_process.h"
#include "ports/mapped_file.h"
#include "ports/memory_file.h"
#include "ports/this_program.h"
#include "vm/code/library.h"

namespace clause {
namespace {

using bytecode::Archive;
using ports::system::set_variable;

constexpr std::string_view kTemplateSuffix = ".src";

// The commands of mix's and relx's start scripts that go to the running service, and those that Clause lacks.
constexpr std::string_view kRemoteCommands[] = {"eval",           "pid",   "ping",    "reboot", "remote",
                                                "remote_console", "remsh", "restart", "rpc",    "stop"};
constexpr std::string_view kOtherCommands[] = {"attach",    "console", "daemon",  "daemon_attach", "daemon_iex",
                                               "downgrade", "install", "status",  "start_iex",     "uninstall",
                                               "unpack",    "upgrade", "version", "versions"};

// Replaces ${NAME} and ${NAME:-DEFAULT}.
std::string expanded(std::string_view text) {
  std::string result;
  for (size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) break;
    const std::string_view inside = text.substr(start + 2, end - start - 2);
    const size_t mark = inside.find(":-");
    const char* value = std::getenv(std::string(inside.substr(0, mark)).c_str());
    const std::string_view fallback = mark == std::string_view::npos ? "" : inside.substr(mark + 2);
    result.append(text.substr(0, start)).append(value != nullptr && *value != '\0' ? value : fallback);
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

// From the packed tree or from a disk.
std::string contents_of(const Archive& archive, const std::string& path) {
  if (!path.starts_with(kPackedRoot)) return std::string(bytecode::as_text(ports::MappedFile(path).bytes()));
  const auto file = archive.find_file(std::string_view(path).substr(std::min(path.size(), kPackedRoot.size() + 1)));
  if (!file) throw std::system_error(ENOENT, std::generic_category(), path);
  return std::string(bytecode::as_text(file->contents));
}

void set_variables(const std::string& entries, char separator, bool are_templates) {
  std::istringstream list(entries);
  for (std::string entry; std::getline(list, entry, separator);) {
    const size_t equals = entry.find('=');
    const std::string value = entry.substr(equals + 1);
    set_variable(entry.substr(0, equals), are_templates ? expanded(value) : value);
  }
}

// The script is a shell's to read, and what counts is the environment that it leaves.
void run_environment_script(const std::string& text) {
  if (!ports::may_execute("/bin/sh")) throw std::runtime_error("env.sh needs /bin/sh");
  ports::MemoryFile script;
  if (const int error = make_memory_file("env.sh", text, false, script)) {
    throw std::system_error(error, std::generic_category(), "env.sh");
  }
  const std::vector<uint8_t> entries = ports::run_in_helper_process([&](int result) {
    constexpr int kResult = 9;  // A shell need not know higher descriptors.
    ports::system::pass_descriptor_as(result, kResult);
    ports::system::become_program("/bin/sh", {"sh", "-aec", R"(. "$1"; env -0 >&9)", "env.sh", script.path});
  });
  if (entries.empty()) throw std::runtime_error("the release's env.sh has failed");
  set_variables(std::string(bytecode::as_text(entries)), '\0', false);
}

// Elixir writes what its providers give into sys.config, and restarts the VM, which then keeps the copy.
void copy_configuration(const Archive& archive) {
  constexpr std::string_view kMark = ".runtime", kExtension = ".config";
  const std::string original = expanded("${RELEASE_SYS_CONFIG}");
  if (original.ends_with(kMark)) return;
  const std::string contents = contents_of(archive, original + std::string(kExtension));
  std::filesystem::create_directories(expanded("${RELEASE_TMP}"));
  const std::string stem = expanded("${RELEASE_TMP}/${RELEASE_NAME}-").append(ports::random_name()).append(kMark);
  const std::string path = stem + std::string(kExtension);
  if (const int error = ports::write_new_file(path, contents))
    throw std::system_error(error, std::generic_category(), path);
  set_variable("RELEASE_SYS_CONFIG", stem);
}

const Archive* filled_in(const Archive& archive, std::string_view path) {
  const std::string text = expanded(contents_of(archive, std::string(kPackedRoot).append("/").append(path)));
  bytecode::ArchiveWriter writer;
  writer.add_file(path.substr(0, path.size() - kTemplateSuffix.size()), {bytecode::as_bytes(text), false});
  return new Archive(*new std::vector(writer.finish()));
}

// A boot script names the folders in which the release was built.
std::string code_path_flag(const Archive& archive) {
  std::string flag = " -path";
  for (const auto& [name, folder] : archive.applications()) {
    flag.append(" \"").append(kPackedRoot).append("/").append(folder).append("/ebin\"");
  }
  return flag + " --\n";
}

// A mix release is a node only if its cookie was packed, or its variables ask for that. The start script's default
// would have it listen, with a cookie that every copy of the file shares.
std::vector<std::string> node_flags_of_mix(const Archive& archive, bool wants_name) {
  std::string cookie = expanded("${RELEASE_COOKIE}");
  if (const auto file = archive.find_file("releases/COOKIE"); file && cookie.empty()) {
    std::istringstream(std::string(bytecode::as_text(file->contents))) >> cookie;
  }
  const std::string node = expanded("${RELEASE_NODE}");
  const bool is_asked_for = !cookie.empty() || node != expanded("${RELEASE_NAME}");
  const std::string kind = expanded(is_asked_for ? "${RELEASE_DISTRIBUTION:-sname}" : "${RELEASE_DISTRIBUTION:-none}");
  if (kind != "sname" && kind != "name" && kind != "none") {
    throw std::runtime_error("RELEASE_DISTRIBUTION must be sname, name or none, and is " + kind);
  }
  std::vector<std::string> flags;
  if (!cookie.empty()) flags = {"-setcookie", cookie};
  if (wants_name && kind != "none") flags.insert(flags.end(), {'-' + kind, node});
  return flags;
}

}  // namespace

ReleaseStart prepare_release(const Archive& archive, std::vector<std::string> arguments) {
  std::string_view erl_args = archive.property("erl_args");
  const std::string command = arguments.empty() ? "start" : arguments[0];
  const bool is_from_mix = !archive.property("eval_args").empty();
  const bool evaluates = command == "eval" && is_from_mix;
  const bool is_remote =
      !evaluates && archive.main_module().empty() && std::ranges::count(kRemoteCommands, command) != 0;
  if (evaluates) {
    if (arguments.size() < 2) throw std::runtime_error("eval needs an expression");
    erl_args = archive.property("eval_args");
    arguments[0] = "--eval";
    arguments.insert(arguments.begin() + 2, "--");
  } else if (archive.main_module().empty() && std::ranges::count(kOtherCommands, command) != 0) {
    throw std::runtime_error("a packed service has no command " + command + "; it runs until it gets SIGTERM");
  }

  if (const std::string_view variables = archive.property("variables"); !variables.empty()) {
    set_variable("RELEASE_COMMAND", evaluates || is_remote ? command : "start");
    set_variables(std::string(variables), '\n', true);
  }
  if (const std::string_view script = archive.property("environment_script"); !script.empty()) {
    run_environment_script(contents_of(archive, std::string(script)));
  }
  if (!is_remote && !archive.property("rewrites_config").empty()) copy_configuration(archive);

  ReleaseStart start{expanded(erl_args) + code_path_flag(archive), std::move(arguments)};
  if (is_from_mix) start.node_flags = node_flags_of_mix(archive, !evaluates);
  start.is_remote_command = is_remote;
  start.is_elixir = is_from_mix;
  if (const std::string path = expanded(archive.property("vm_args")); !path.empty()) {
    const std::string text = contents_of(archive, path);
    start.erl_args += path.ends_with(kTemplateSuffix) ? expanded(text) : text;
  }
  if (const std::string_view path = archive.property("config_template"); path.ends_with(kTemplateSuffix)) {
    start.settings = filled_in(archive, path);
  }
  return start;
}

}  // namespace clause
