// tools/clause/repl/repl.cpp: finds the code path of the inputs, and starts the VM with it.
#include "tools/clause/repl/repl.h"

#include <algorithm>

#include "tools/clause/pack/build_choice.h"
#include "tools/clause/support/command.h"
#include "vm/code/otp.h"

namespace clause::repl {
namespace {

using Folders = std::vector<fs::path>;

bool holds_modules(const fs::path& folder) {
  return std::ranges::any_of(children_of(folder), [](const fs::path& file) { return file.extension() == ".beam"; });
}

void add_applications_in(const fs::path& folder, Folders& folders) {
  for (const fs::path& application : children_of(folder)) {
    if (fs::is_directory(application / "ebin")) folders.push_back(application / "ebin");
  }
}

Folders code_path_of(const fs::path& input) {
  if (!fs::exists(input)) throw std::runtime_error(input.string() + ": no such file or folder");
  if (!fs::is_directory(input)) throw std::runtime_error(input.string() + ": a packed file must be the only input");
  Folders folders;
  if (const fs::path build = pack::choose_build(input); !build.empty()) {
    pack::warn_if_stale(build);
    for (const fs::path& place : {build, build / "lib", build / "checkouts"}) add_applications_in(place, folders);
  }
  for (const fs::path& folder : {input, input / "ebin"}) {
    if (folders.empty() && holds_modules(folder)) folders.push_back(folder);
  }
  if (folders.empty()) add_applications_in(input, folders);
  if (folders.empty()) add_applications_in(input / "lib", folders);
  if (folders.empty()) throw std::runtime_error(input.string() + ": no compiled modules here; build the project first");
  return folders;
}

bool holds_elixir(const fs::path& folder) {
  return std::ranges::any_of(children_of(folder),
                             [](const fs::path& file) { return file.filename().string().starts_with("Elixir."); });
}

}  // namespace

void run_repl(const std::vector<std::string>& inputs) {
  if (inputs.size() == 1 && fs::is_regular_file(inputs[0])) become({own_vm(), "--shell", "--", inputs[0]});
  Folders folders;
  for (const std::string& input : inputs) std::ranges::copy(code_path_of(input), std::back_inserter(folders));
  if (const auto elixir = find_on_path("elixir"); elixir && std::ranges::any_of(folders, holds_elixir)) {
    add_applications_in(elixir->parent_path().parent_path() / "lib", folders);
  }
  std::vector<std::string> command = {commands_folder() / "erl", "+Bc", "-user", "clause_repl"};
  for (const fs::path& folder : folders) command.insert(command.end(), {"-pa", fs::absolute(folder)});
  become(std::move(command));
}

}  // namespace clause::repl
