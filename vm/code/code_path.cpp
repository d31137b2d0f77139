// vm/code/code_path.cpp: makes the first path, and searches the current one. A look into a folder takes a microsecond,
// so none is cached unless the program asks for that.
#include "vm/code/code_path.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "vm/code/code_files.h"
#include "vm/code/folder_cache.h"
#include "vm/code/otp.h"

namespace clause {
namespace {

struct State {
  PathSettings settings;
  std::mutex mutex;
  std::shared_ptr<const CodePath> path;  // null until it is first needed
  std::atomic<CodeMode> mode{CodeMode::interactive};
};

State& state() {
  static auto* const instance = new State;
  return *instance;
}

bool is_packed(std::string_view folder) { return folder.starts_with(kPackedRoot); }

const std::string& observed(const std::string& name) {
  if (file_name_observer != nullptr) file_name_observer(name);
  return name;
}

std::string packed_ebin(const bytecode::Application& application) {
  return std::string(kPackedRoot).append("/").append(application.folder).append("/ebin");
}

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Of NAME/ebin or NAME-VERSION/ebin.
std::string_view application_name(std::string_view folder) {
  if (folder.ends_with("/ebin")) folder.remove_suffix(std::strlen("/ebin"));
  return last_part(folder).substr(0, last_part(folder).find('-'));
}

bool is_basic(std::string_view folder) {
  return application_name(folder) == "kernel" || application_name(folder) == "stdlib";
}

// As filename:join/1 gives it.
std::string normal_name(std::string name) {
  for (const char* needless : {"//", "/./"}) {
    for (size_t at = 0; (at = name.find(needless)) != std::string::npos;) name.erase(at, std::strlen(needless) - 1);
  }
  if (name.size() > 1 && name.ends_with('/')) name.pop_back();
  return name;
}

bool is_version(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789.") == text.npos; }

// Of NAME-VERSION.
std::vector<uint64_t> version_of(const std::string& base) {
  std::vector<uint64_t> numbers;
  for (size_t mark = base.rfind('-'); mark != std::string::npos; mark = base.find('.', mark + 1)) {
    numbers.push_back(std::strtoull(base.c_str() + mark + 1, nullptr, 10));
  }
  return numbers;
}

// The newest version of each application in a folder such as OTP's lib. A folder wins over an archive of its version,
// unless it has no ebin and so holds only what cannot be archived.
CodePath applications_in(const std::string& library) {
  struct Candidate {
    std::string base, ebin;
  };
  std::map<std::string, Candidate> newest;
  for (const std::string& entry : list_code_folder(library).value_or(CodePath())) {
    const bool is_archive = entry.ends_with(".ez");
    const std::string base = is_archive ? entry.substr(0, entry.size() - std::strlen(".ez")) : entry;
    const size_t dash = base.rfind('-');
    const std::string name = dash != base.npos && is_version(base.substr(dash + 1)) ? base.substr(0, dash) : base;
    const auto known = newest.find(name);
    if (known != newest.end()) {
      const auto order = version_of(base) <=> version_of(known->second.base);
      if (order < 0 || (order == 0 && known->second.ebin.ends_with("/ebin"))) continue;
    }
    const std::string folder = normal_name(std::string(library).append("/").append(entry));
    const CodePath places =
        is_archive ? CodePath{(folder + '/').append(name), (folder + '/').append(base)} : CodePath{folder};
    const auto found = std::ranges::find_if(places, [](const auto& place) { return is_code_folder(place + "/ebin"); });
    if (found != places.end()) {
      newest[name] = {base, *found + "/ebin"};
    } else if (!is_archive && is_code_folder(folder)) {
      newest[name] = {base, folder};
    }
  }
  CodePath folders;
  for (auto& [name, candidate] : newest) folders.push_back(std::move(candidate.ebin));
  return folders;
}

const CodePath& installed_folders() {
  static const auto* const kFolders =
      new CodePath(is_packed(code_root()) ? CodePath() : applications_in(code_root() + "/lib"));
  return *kFolders;
}

// The packer keeps the .beam files of a program's own applications. Where it has kept OTP's too, they tell nothing.
CodePath own_packed_folders() {
  CodePath folders;
  for (const bytecode::Archive* archive : program().archives()) {
    if (archive->find_beam("lists")) continue;
    for (const std::string_view module : archive->names(bytecode::Section::beams)) {
      const auto application = archive->application_of(module);
      if (application && std::ranges::count(folders, packed_ebin(*application)) == 0) {
        folders.push_back(packed_ebin(*application));
      }
    }
  }
  return folders;
}

CodePath library_folders() {
  CodePath folders;
  for (const bytecode::Archive* archive : program().archives()) {
    for (const bytecode::Application& application : archive->applications())
      folders.push_back(packed_ebin(application));
  }
  folders.insert(folders.end(), installed_folders().begin(), installed_folders().end());
  return folders;
}

class PathBuilder {
public:
  void add(const std::string& folder) {
    if (std::ranges::find(path, folder) == path.end()) path.push_back(folder);
  }

  void add_if_there(const std::string& folder) {
    if (const auto found = existing_folder(normal_name(folder))) add(*found);
  }

  CodePath path;
};

std::string packed_home(std::string_view module) {
  const auto application = program().home_of(module).application_of(module);
  return application ? packed_ebin(*application) : "";
}

bool holds_file(const std::string& folder, std::string_view file_name) {
  const std::string path = std::string(folder).append("/").append(file_name);
  if (!is_packed(folder)) return is_code_file(observed(path));
  return std::ranges::any_of(program().archives(), [&](const bytecode::Archive* archive) {
    if (!file_name.ends_with(".beam")) return archive->find_file(path.substr(kPackedRoot.size() + 1)).has_value();
    const std::string_view module = file_name.substr(0, file_name.rfind('.'));
    return archive->find_beam(module) && packed_home(module) == folder;
  });
}

bool is_whole_script(std::string_view module) {
  const bytecode::Archive* script = program().script;
  return script != nullptr && script->has_module(module) && script->module_names().size() == 1 &&
         script->names(bytecode::Section::files).empty();
}

}  // namespace

void configure_code_path(PathSettings settings) { state().settings = std::move(settings); }

const std::string& code_root() { return state().settings.root; }

std::optional<std::string> existing_folder(const std::string& folder) {
  if (is_packed(folder)) {
    const std::string inner = folder.substr(std::min(folder.size(), kPackedRoot.size() + 1));
    const auto holds_it = [&](const bytecode::Archive* archive) { return inner.empty() || archive->is_folder(inner); };
    return std::ranges::any_of(program().archives(), holds_it) ? std::optional(folder) : std::nullopt;
  }
  if (is_code_folder(observed(folder))) return folder;
  if (!state().settings.is_relaxed || !folder.ends_with("/ebin")) return std::nullopt;
  const std::filesystem::path home = std::filesystem::path(folder).parent_path(), name = home.filename();
  const std::string archive = name.string() + ".ez";
  const bool is_archived = home.parent_path().filename() == archive;
  const std::string other =
      ((is_archived ? home.parent_path().parent_path() : home.parent_path() / archive) / name / "ebin")
          .generic_string();
  return is_code_folder(other) ? std::optional(other) : std::nullopt;
}

CodePath initial_code_path(std::span<const std::string> boot_folders, CodeMode mode) {
  const PathSettings& settings = state().settings;
  CodePath libraries = library_folders();
  CodePath users;
  for (const std::filesystem::path& folder : folders_in_variable("ERL_LIBS")) {
    std::ranges::move(applications_in(folder.generic_string()), std::back_inserter(users));
  }
  if (settings.first.empty() && settings.last.empty() && boot_folders.empty() && users.empty()) {
    libraries.emplace_back(".");
    return libraries;
  }

  PathBuilder builder;
  for (const std::string& folder : own_packed_folders()) builder.add(folder);
  for (auto folder = settings.first.rbegin(); folder != settings.first.rend(); ++folder) builder.add_if_there(*folder);
  for (const std::string& folder : boot_folders) {
    const size_t size = builder.path.size();
    builder.add_if_there(folder);
    if (builder.path.size() == size) continue;
    const auto is_superseded = [&](const auto& other) { return application_name(other) == application_name(folder); };
    std::erase_if(libraries, is_superseded);
    std::erase_if(users, is_superseded);
  }
  // A packed program keeps to the libraries that it was packed with, whatever ERL_LIBS offers.
  const bool is_closed = program().script == nullptr && !settings.is_for_erl;
  for (const std::string& folder : libraries) {
    if (is_basic(folder) || (is_closed && is_packed(folder))) builder.add(folder);
  }
  if (mode == CodeMode::interactive) {
    for (const std::string& folder : users) builder.add(folder);
    for (const std::string& folder : libraries) builder.add(folder);
    builder.add(".");
  }
  for (const std::string& folder : settings.last) {
    std::erase(builder.path, normal_name(folder));
    builder.add_if_there(folder);
  }
  return std::move(builder.path);
}

std::shared_ptr<const CodePath> code_path() {
  const std::lock_guard lock(state().mutex);
  if (state().path == nullptr) state().path = std::make_shared<CodePath>(initial_code_path({}, CodeMode::interactive));
  return state().path;
}

void set_code_path(CodePath path) {
  auto shared = std::make_shared<const CodePath>(std::move(path));
  const std::lock_guard lock(state().mutex);
  state().path.swap(shared);
}

CodeMode code_mode() { return state().mode; }

void set_code_mode(CodeMode mode) { state().mode = mode; }

ModuleSource find_module(std::string_view name) {
  using Kind = ModuleSource::Kind;
  if (own_library().has_module(name)) return {Kind::packed};
  if (program().archive == nullptr || name.find_first_of(std::string_view("/\0", 2)) != name.npos) return {};
  const std::shared_ptr<const CodePath> path = code_path();
  const bool has_packed = program().home_of(name).has_module(name);
  const std::string home = has_packed ? packed_home(name) : "";
  if (has_packed && home.empty()) return {Kind::packed};
  const std::string file_name = std::string(name) + ".beam";
  for (const std::string& folder : *path) {
    if (folder == home) break;
    if (is_packed(folder) || !folder_may_hold(folder, file_name)) continue;
    const std::string file = std::string(folder).append("/").append(file_name);
    if (is_code_file(has_packed ? file : observed(file))) return {Kind::file, observed(file)};
  }
  if (has_packed) return {Kind::packed};
  // OTP loads much of these two before the program starts, and so still has it when they are taken off the path.
  for (const std::string& folder : installed_folders()) {
    if (!is_basic(folder) || std::ranges::count(*path, folder) != 0) continue;
    const std::string file = std::string(folder).append("/").append(file_name);
    if (is_code_file(file)) return {Kind::file, file};
  }
  return {};
}

std::optional<std::string> find_in_folders(std::span<const std::string> folders, std::string_view file_name) {
  const auto found = std::ranges::find_if(folders, [&](const auto& folder) { return holds_file(folder, file_name); });
  if (found == folders.end()) return std::nullopt;
  return std::string(*found).append("/").append(file_name);
}

std::string nominal_file(std::string_view module) {
  if (is_whole_script(module)) return program().path;
  const std::string file_name = std::string(module) + ".beam";
  std::string file = packed_home(module);
  if (!file.empty()) {
    file.append("/").append(file_name);
  } else if (own_library().has_module(module)) {
    if (!module.starts_with("clause_")) file = find_in_folders(installed_folders(), file_name).value_or("");
  } else {
    return std::string(kPackedRoot).append("/").append(file_name);
  }
  return application_name(std::string_view(file).substr(0, file.rfind('/'))) == "erts" ? "" : file;
}

}  // namespace clause
