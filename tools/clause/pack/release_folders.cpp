// tools/clause/pack/release_folders.cpp: reads the releases of mix, relx and systools, and a service's settings.
#include <algorithm>
#include <cstring>
#include <sstream>

#include "tools/clause/pack/program.h"
#include "tools/clause/pack/term_text.h"
#include "tools/clause/support/command.h"

namespace clause::pack {

namespace {

constexpr double kTimeoutSeconds = 3600;
// OTP 25 has version 13 of its runtime, and both count up together.
constexpr int kReleaseLessErts = 12;

fs::path first_existing(std::initializer_list<fs::path> paths) {
  const auto* found = std::ranges::find_if(paths, [](const fs::path& path) { return fs::exists(path); });
  return found == paths.end() ? fs::path() : *found;
}

// releases/start_erl.data names the current version; without it, the highest is meant. Empty if there is none.
fs::path version_folder(const fs::path& root, Storage& storage) {
  if (const fs::path current = root / "releases/start_erl.data"; fs::is_regular_file(current)) {
    std::string erts;
    std::string version;
    std::istringstream(std::string(bytecode::as_text(storage.read(current)))) >> erts >> version;
    if (!version.empty() && fs::is_directory(root / "releases" / version)) return root / "releases" / version;
  }
  fs::path highest;
  for (const fs::path& folder : children_of(root / "releases")) {
    if (fs::is_directory(folder) && strverscmp(folder.c_str(), highest.c_str()) > 0) highest = folder;
  }
  return highest;
}

// Beside the release's own, there may be those of OTP's clean starts.
fs::path description_in(const fs::path& folder) {
  for (const fs::path& file : children_of(folder)) {
    const fs::path name = file.stem();
    if (file.extension() == ".rel" && name != "start_clean" && name != "no_dot_erlang") return file;
  }
  return {};
}

bool is_settings_file(const fs::path& path) {
  constexpr std::string_view kExtensions[] = {".conf", ".config", ".exs", ".ini", ".json", ".toml", ".yaml", ".yml"};
  return std::ranges::count(kExtensions, path.extension().native()) != 0 && path.filename() != "sys.config";
}

bool has_commands(std::string_view script) {
  std::istringstream lines{std::string(script)};
  for (std::string word, rest; lines >> word; std::getline(lines, rest)) {
    if (word[0] != '#') return true;
  }
  return false;
}

}  // namespace

bool Program::add_release_folder(const fs::path& root) {
  const std::vector<fs::path> releases = children_of(root);
  if (root.filename() == "rel" && releases.size() == 1 && add_release_folder(releases[0])) return true;
  if (const fs::path own = description_in(root); fs::exists(fs::path(own).replace_extension(".boot")) && !own.empty()) {
    add_release(root, root, own);
    return true;
  }
  const fs::path folder = version_folder(root, storage_);
  if (folder.empty() || !fs::is_directory(root / "lib") || fs::exists(root / "_build")) return false;
  add_release(root, folder, description_in(folder));
  for (const fs::path& file : releases) {
    const std::string name = file.filename();
    if (is_settings_file(file)) add_settings(file, name);
    if (name != "etc" && name != "config" && name != "conf") continue;
    for (const fs::path& path : filter_.files_in(file, folder)) {
      const Bytes contents = path.has_filename() ? storage_.read(path) : Bytes();
      loose.files[path.lexically_relative(root)] = {contents, is_executable(path)};
    }
  }
  return true;
}

void Program::add_release_archive(const fs::path& archive) {
  const TemporaryFolder folder;
  const CommandResult result = run_command(
      {.words = {"tar", "-xf", fs::absolute(archive)}, .folder = folder.path(), .timeout_seconds = kTimeoutSeconds});
  if (!result.succeeded()) {
    throw std::runtime_error(archive.string() + ": " + result.errors.substr(0, result.errors.find('\n')));
  }
  if (!add_release_folder(folder.path())) throw std::runtime_error(archive.string() + ": it holds no release");
}

// `folder` holds the boot script and the settings. Without a description, every application under lib is taken.
void Program::add_release(const fs::path& root, const fs::path& folder, const fs::path& description) {
  if (!service.folder.empty()) throw std::runtime_error(root.string() + ": only one release can be packed");
  const size_t first = packages.size();
  service.version = folder.filename();
  if (description.empty()) {
    add_applications_in(root / "lib");
  } else {
    add_described_applications(root, description);
  }
  for (size_t i = first; i < packages.size(); ++i) packages[i].is_from_build = true;
  add_consolidated_protocols(folder / "consolidated");

  service.folder = "releases/" + service.version;
  const fs::path boot = first_existing({fs::path(description).replace_extension(".boot"), folder / "start.boot"});
  if (!description.empty() && boot.empty()) {
    throw std::runtime_error(description.string() + ": there is no boot script; make one with systools:make_script/1");
  }
  service.has_boot_script = !boot.empty();
  if (service.has_boot_script) loose.files[service.folder + "/start.boot"] = {storage_.read(boot), false};
  add_service_settings(root, first_existing({folder / "sys.config.src", folder / "sys.config"}),
                       first_existing({folder / "vm.args.src", folder / "vm.args"}));
  if (root == folder) return;
  for (const fs::path& file : children_of(folder)) {
    if (is_settings_file(file)) add_settings(file, service.folder + '/' + file.filename().string());
  }

  service.is_from_mix = fs::exists(folder / "elixir") && fs::exists(folder / "start_clean.boot");
  if (!service.is_from_mix) return;
  loose.files[service.folder + "/start_clean.boot"] = {storage_.read(folder / "start_clean.boot"), false};
  if (const fs::path cookie = root / "releases/COOKIE"; filter_.is_allowed(cookie)) {
    add_settings(cookie, "releases/COOKIE");
  }
  if (fs::exists(folder / "env.sh") && has_commands(bytecode::as_text(storage_.read(folder / "env.sh")))) {
    add_settings(folder / "env.sh", service.folder + "/env.sh");
  }
}

// {release, {Name, Version}, {erts, Version}, [{Application, Version, Type}]}
void Program::add_described_applications(const fs::path& root, const fs::path& description) {
  const TextTerm release = read_terms(description, storage_)[0];
  if (release[0].text != "release" || release[1][1].text.empty()) {
    throw std::runtime_error(description.string() + ": not a well-formed .rel file");
  }
  service.name = release[1][0].text;
  service.version = release[1][1].text;
  service.otp_release = std::atoi(release[2][1].text.c_str()) + kReleaseLessErts;
  for (const TextTerm& entry : release[3].items) {
    const std::string& name = entry[0].text;
    const std::string versioned = name + '-' + entry[1].text;
    const fs::path file = fs::path("ebin") / (name + ".app");
    const fs::path found =
        first_existing({root / "lib" / versioned / file, root / "lib" / name / file, root / versioned / file,
                        root / name / file, root / file, root / file.filename()});
    if (!found.empty()) add_package(found.parent_path());
    service.applications.push_back(name);
  }
}

void Program::add_service_settings(const fs::path& root, const fs::path& config, const fs::path& vm_args) {
  const auto add = [&](const fs::path& file, const std::string& name) {
    const std::string path = service.folder + '/' + name + (file.extension() == ".src" ? ".src" : "");
    return add_settings(file, path) ? path : std::string();
  };
  service.vm_args = add(vm_args, "vm.args");
  service.config = add(config, "sys.config");
  if (service.config.empty()) return;
  // A string in the list names another file, which the VM looks for beside this one first.
  const TextTerm terms = read_terms(config, storage_);
  for (const TextTerm& item : terms[0].items) {
    fs::path name = item.text;
    if (name.empty() || name.is_absolute()) continue;
    if (name.extension() != ".config") name += ".config";
    const fs::path packed = (service.folder / name).lexically_normal();
    if (*packed.begin() != "..") add_settings(first_existing({config.parent_path() / name, root / name}), packed);
  }
}

}  // namespace clause::pack
