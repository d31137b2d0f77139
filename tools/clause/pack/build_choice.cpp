// tools/clause/pack/build_choice.cpp: compares the times of builds and of their sources.
#include "tools/clause/pack/build_choice.h"

#include <algorithm>
#include <cstdlib>

#include "tools/clause/pack/program.h"

namespace clause::pack {

namespace {

using Time = fs::file_time_type;

struct DatedFile {
  fs::path path;
  Time time = Time::min();

  void take_if_newer(const fs::path& other) {
    std::error_code absent;
    if (const Time changed = fs::last_write_time(other, absent); changed > time) *this = {other, changed};
  }
};

bool is_source(const fs::path& path) {
  constexpr std::string_view kExtensions[] = {".erl", ".hrl", ".src", ".xrl", ".yrl", ".ex", ".eex", ".heex", ".gleam"};
  return std::ranges::count(kExtensions, path.extension().native()) != 0;
}

DatedFile newest_source(const fs::path& project) {
  DatedFile newest;
  if (project.empty()) return newest;
  for (const char* name : {"mix.exs", "mix.lock", "rebar.config", "gleam.toml"}) newest.take_if_newer(project / name);
  for (const char* name : {"src", "lib", "include", "apps"}) {
    std::error_code absent;
    constexpr auto kOptions = fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator walk(project / name, kOptions, absent); walk != end(walk); ++walk) {
      const fs::path& path = walk->path();
      if (path.filename() == "test" || path.filename() == "node_modules") walk.disable_recursion_pending();
      if (is_source(path)) newest.take_if_newer(path);
    }
  }
  return newest;
}

// Time::min() if the folder holds no application.
Time time_of_build(const fs::path& build) {
  DatedFile newest;
  for (const fs::path& root : children_of(fs::is_directory(build / "lib") ? build / "lib" : build)) {
    for (const char* name : {"ebin", ".mix", "_gleam_artefacts"}) {
      for (const fs::path& file : children_of(root / name)) newest.take_if_newer(file);
    }
  }
  return newest.time;
}

std::string shown(const fs::path& path) {
  return fs::absolute(path).lexically_normal().lexically_proximate(fs::current_path());
}

std::vector<fs::path> builds_in(const fs::path& folder) {
  std::vector<fs::path> builds;
  for (const char* relative : {"_build/prod", "_build/default", "_build/dev", "prod", "default", "dev"}) {
    if (fs::is_directory(folder / relative / "lib")) builds.push_back(folder / relative);
  }
  for (const char* relative :
       {"build/dev/erlang", "build/erlang-shipment", "dev/erlang", "erlang-shipment", "erlang"}) {
    if (fs::is_directory(folder / relative)) builds.push_back(folder / relative);
  }
  std::erase_if(builds, [](const fs::path& build) { return time_of_build(build) == Time::min(); });
  return builds;
}

fs::path build_named_by_variable(const fs::path& folder) {
  const fs::path builds = fs::is_directory(folder / "_build") ? folder / "_build" : folder;
  const fs::path project = project_of(builds / "default");
  if (project.empty()) return {};
  const std::string variable = fs::exists(project / "mix.exs") ? "MIX_ENV" : "REBAR_PROFILE";
  const char* name = std::getenv(variable.c_str());
  if (name == nullptr || *name == '\0' || !fs::equivalent(builds / "..", project)) return {};
  if (fs::is_directory(builds / name)) return builds / name;
  throw std::runtime_error(variable + " is " + name + ", but there is no " + shown(builds / name) + "; build it first");
}

}  // namespace

fs::path choose_build(const fs::path& folder) {
  if (fs::path named = build_named_by_variable(folder); !named.empty()) return named;
  const std::vector<fs::path> builds = builds_in(folder);
  if (builds.size() < 2) return builds.empty() ? fs::path() : builds[0];
  const DatedFile source = newest_source(project_of(builds[0]));
  auto chosen =
      std::ranges::find_if(builds, [&](const fs::path& build) { return time_of_build(build) >= source.time; });
  if (chosen == builds.end() || source.path.empty()) chosen = std::ranges::max_element(builds, {}, time_of_build);
  if (chosen != builds.begin()) warn("packing " + shown(*chosen) + ", since " + shown(builds[0]) + " is older");
  return *chosen;
}

fs::path project_of(const fs::path& build) {
  constexpr int kMostLevels = 3;
  fs::path folder = (fs::absolute(build) / "").lexically_normal().parent_path();
  for (int level = 0; level < kMostLevels; ++level) {
    const fs::path name = folder.filename();
    folder = folder.parent_path();
    if (level > 0 && name == "_build") return level == 1 ? folder : fs::path();
    if (name == "build" && fs::exists(folder / "gleam.toml")) return folder;
  }
  return {};
}

// mix dates its files by the whole second in which it started.
void warn_if_stale(const fs::path& build) {
  const DatedFile source = newest_source(project_of(build));
  if (source.time <= time_of_build(build) + std::chrono::seconds(1)) return;
  warn(shown(source.path) + " has changed since " + shown(build) + " was built");
}

}  // namespace clause::pack
