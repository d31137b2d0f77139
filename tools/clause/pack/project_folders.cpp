// tools/clause/pack/project_folders.cpp: finds the compiled applications in the folders of rebar3, mix and Gleam.
#include <algorithm>

#include "tools/clause/pack/program.h"

namespace clause::pack {

namespace {

// From a project's root or its build folder, to the folder of one build. The first that exists is taken.
constexpr const char* kBuildFolders[] = {
    // rebar3 and mix
    "_build/prod", "_build/default", "_build/dev", "prod/lib/..", "default/lib/..", "dev/lib/..",
    // Gleam
    "build/dev/erlang", "build/erlang-shipment", "dev/erlang", "erlang-shipment", "erlang"};

bool holds_modules(const fs::path& folder) {
  const std::vector<fs::path> children = children_of(folder);
  return std::ranges::any_of(children, [](const fs::path& path) { return path.extension() == ".beam"; });
}

}  // namespace

void Program::add_folder(const fs::path& folder) {
  const auto add_build = [&](const fs::path& build) {
    if (!add_applications_in(build / "lib")) return add_applications_in(build);
    add_applications_in(build / "checkouts");
    add_mix_extras(fs::canonical(build));
    return true;
  };
  for (const char* relative : kBuildFolders) {
    if (fs::is_directory(folder / relative) && add_build((folder / relative).lexically_normal())) return;
  }
  for (const fs::path& ebin : {folder, folder / "ebin"}) {
    if (!holds_modules(ebin)) continue;
    packages.push_back(read_package(ebin, storage_));
    return;
  }
  if (!add_build(folder)) {
    throw std::runtime_error(folder.string() + ": no compiled modules here; build the project first");
  }
}

bool Program::add_applications_in(const fs::path& folder) {
  bool found = false;
  for (const fs::path& root : children_of(folder)) {
    if (!fs::is_directory(root / "ebin")) continue;
    packages.push_back(read_package(root / "ebin", storage_));
    found = true;
  }
  return found;
}

// Consolidated protocols replace modules of the same names. The configuration is read when the program starts.
void Program::add_mix_extras(const fs::path& profile) {
  std::vector<fs::path> folders = children_of(profile / "lib");
  if (std::ranges::none_of(folders, [](const fs::path& root) { return fs::exists(root / ".mix"); })) return;
  mix_environment = profile.filename();
  folders.push_back(profile);
  for (const fs::path& root : folders) {
    for (const fs::path& beam : children_of(root / "consolidated")) {
      if (beam.extension() == ".beam") loose.add_beam(storage_.read(beam), beam, storage_);
    }
  }
  const fs::path project = profile.parent_path().parent_path();
  for (const std::string& name : {std::string("config"), std::string("runtime"), mix_environment}) {
    const std::string path = "config/" + name + ".exs";
    if (fs::is_regular_file(project / path)) loose.files[path] = {storage_.read(project / path), false};
  }
}

}  // namespace clause::pack
