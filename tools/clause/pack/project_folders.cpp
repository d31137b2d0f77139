// tools/clause/pack/project_folders.cpp: finds the compiled applications in the folders of rebar3, mix and Gleam.
#include <algorithm>

#include "tools/clause/pack/build_choice.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

namespace {

bool holds_modules(const fs::path& folder) {
  const std::vector<fs::path> children = children_of(folder);
  return std::ranges::any_of(children, [](const fs::path& path) { return path.extension() == ".beam"; });
}

Project project_with(const fs::path& build) {
  Project project{.root = project_of(build), .build = (fs::absolute(build) / "").lexically_normal().parent_path()};
  const auto is_from_mix = [](const fs::path& root) { return fs::exists(root / ".mix"); };
  // Under rebar3, a dependency may have been compiled by mix.
  const bool has_rebar3_only = fs::exists(project.root / "rebar.config") && !fs::exists(project.root / "mix.exs");
  if (!has_rebar3_only && std::ranges::any_of(children_of(build / "lib"), is_from_mix)) {
    project.tool = Project::Tool::mix;
    if (project.root.empty()) project.root = project.build.parent_path().parent_path();
  } else if (!project.root.empty()) {
    project.tool = Project::Tool::rebar3;
  }
  return project;
}

}  // namespace

void Program::add_folder(const fs::path& folder) {
  if (add_release_folder((fs::absolute(folder) / "").lexically_normal().parent_path())) return;
  if (const fs::path build = choose_build(folder); !build.empty() && add_build(build)) return;
  for (const fs::path& ebin : {folder, folder / "ebin"}) {
    if (!holds_modules(ebin)) continue;
    add_package(ebin);
    return;
  }
  if (!add_build(folder)) {
    throw std::runtime_error(folder.string() + ": no compiled modules here; build the project first");
  }
}

bool Program::add_build(const fs::path& build) {
  const size_t first = packages.size();
  const bool has_lib_folder = add_applications_in(build / "lib");
  if (!has_lib_folder && !add_applications_in(build)) return false;
  warn_if_stale(build);
  if (!has_lib_folder) return true;
  add_applications_in(build / "checkouts");
  if (project.tool == Project::Tool::none) {
    project = project_with(build);
    for (size_t i = first; i < packages.size(); ++i) packages[i].is_from_build = true;
  }
  for (const fs::path& root : children_of(build / "lib")) add_consolidated_protocols(root / "consolidated");
  add_consolidated_protocols(build / "consolidated");
  return true;
}

bool Program::add_applications_in(const fs::path& folder) {
  bool found = false;
  for (const fs::path& root : children_of(folder)) {
    if (!fs::is_directory(root / "ebin")) continue;
    add_package(root / "ebin");
    found = true;
  }
  return found;
}

Package& Program::add_package(const fs::path& ebin) {
  return packages.emplace_back(read_package(ebin, files_of_package(ebin, filter_), storage_));
}

// They replace the modules of the same names.
void Program::add_consolidated_protocols(const fs::path& folder) {
  if (holds_modules(folder)) add_package(folder).owner = Owner::dependency;
}

}  // namespace clause::pack
