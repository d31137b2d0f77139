// tools/clause/pack/project_settings.cpp: runs mix_settings.exs, and reads rebar.config.
#include "tools/clause/pack/project_settings.h"

#include <algorithm>
#include <cstdlib>

#include "tools/clause/pack/term_text.h"
#include "tools/clause/support/command.h"

extern "C" const char clause_mix_settings_begin[], clause_mix_settings_end[];

namespace clause::pack {

namespace {

using Names = std::vector<std::string>;

constexpr double kTimeoutSeconds = 600;

// If it is known which applications are the project's own, the others are its dependencies.
void mark_dependencies(Program& program, const Names& own) {
  if (std::ranges::none_of(own, [&](const std::string& name) { return program.application(name) != nullptr; })) return;
  for (Package& package : program.packages) {
    if (package.is_from_build && std::ranges::count(own, package.name) == 0) package.owner = Owner::dependency;
  }
}

void run_mix(const Project& project, const fs::path& elixir, const Otp& otp, const fs::path& output) {
  const char* path = std::getenv("PATH");
  const fs::path erl_folder = otp.is_packed ? elixir.parent_path() : otp.path / "bin";
  const std::string script(clause_mix_settings_begin, clause_mix_settings_end);
  const CommandResult result =
      run_command({.words = {elixir, "-e", script, "--", project.build, output},
                   .folder = project.root,
                   .variables = {"MIX_ENV=" + project.build.filename().string(),
                                 "PATH=" + erl_folder.string() + ':' + (path != nullptr ? path : "/usr/bin:/bin")},
                   .timeout_seconds = kTimeoutSeconds});
  std::fputs((result.output + result.errors).c_str(), stderr);
  if (!result.succeeded()) throw std::runtime_error("Mix cannot read the configuration of " + project.root.string());
}

// The applications whose source is in the project, in one of the places where rebar3 looks by default.
Names rebar3_applications(const Program& program) {
  Names names;
  for (const Package& package : program.packages) {
    const fs::path& root = program.project.root;
    for (const fs::path& folder : {root, root / "apps" / package.name, root / "lib" / package.name}) {
      if (fs::exists(folder / "src" / (package.name + ".app.src"))) names.push_back(package.name);
    }
  }
  return names;
}

// For a project that turns out to be a service: what its release would start, and with which settings.
void read_relx_settings(const TextTerm& relx, Project& project) {
  const auto file = [&](const std::string& key, const std::string& name) {
    for (const std::string& path :
         {relx.value_of(key + "_src").text, relx.value_of(key).text, "config/" + name + ".src", "config/" + name}) {
      if (!path.empty() && fs::exists(project.root / path)) return project.root / path;
    }
    return fs::path();
  };
  project.config = file("sys_config", "sys.config");
  project.vm_args = file("vm_args", "vm.args");
  for (const TextTerm& entry : relx.entry("release")[2].items) {
    const Names words = entry.words();
    const bool starts = std::ranges::count(words, "load") == 0 && std::ranges::count(words, "none") == 0;
    if (starts && !words.empty()) project.applications.push_back(words[0]);
  }
}

class RebarConfig {
public:
  RebarConfig(const Project& project, Storage& storage) : profile_(project.build.filename()) {
    const fs::path path = project.root / "rebar.config";
    if (fs::exists(path)) terms_ = read_terms(path, storage);
  }

  const TextTerm& value_of(std::string_view key) const {
    const TextTerm& in_profile = terms_.value_of("profiles").value_of(profile_).entry(key);
    return in_profile.items.empty() ? terms_.value_of(key) : in_profile[1];
  }

private:
  std::string profile_;
  TextTerm terms_;
};

}  // namespace

void read_mix_settings(Program& program, const fs::path& elixir, const Otp& otp, Storage& storage) {
  const TemporaryFolder folder;
  Project& project = program.project;
  run_mix(project, elixir, otp, folder.path());
  const fs::path beam = folder.path() / std::string(kMixSettings).append(".beam");
  program.loose.add_beam(storage.read(beam), beam, storage);
  program.note_names_in(bytecode::as_text(storage.read(folder.path() / "runtime")));
  if (const Bytes flags = storage.read(folder.path() / "flags"); !flags.empty()) {
    program.properties["flags"] = bytecode::as_text(flags);
  }

  const TextTerm facts = read_terms(folder.path() / "facts", storage)[0];
  project.main_module = facts.value_of("main_module")[0].text;
  project.applications = facts.value_of("start").words();
  project.has_erlang_main = facts.value_of("language").text == "erlang";
  mark_dependencies(program, facts.value_of("own").words());
  // A build also holds what only compiling and testing need.
  for (Package& package : program.packages) package.is_optional |= package.owner == Owner::dependency;
}

void read_rebar3_settings(Program& program, Storage& storage) {
  const RebarConfig config(program.project, storage);
  mark_dependencies(program, rebar3_applications(program));
  read_relx_settings(config.value_of("relx"), program.project);
  std::string_view flags = config.value_of("escript_emu_args").text;
  if (flags.starts_with("%%!")) {
    flags = flags.substr(3, flags.find('\n') - 3);
    program.properties["flags"] = flags;
  }
  for (const std::string& name :
       {main_in_flags(flags), config.value_of("escript_main_app").text, config.value_of("escript_name").text}) {
    if (program.project.main_module.empty() && program.package_of(name) != nullptr) program.project.main_module = name;
  }
}

}  // namespace clause::pack
