// vm/script/inputs.cpp: describes the state of a path, and collects those that the compiler consults.
#include "vm/script/inputs.h"

#include <xxhash.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <sstream>

#include "ports/mapped_file.h"
#include "ports/this_program.h"
#include "vm/code/code_files.h"
#include "vm/files/packed_tree.h"

namespace clause {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kInputPrefix = "input:", kFolderProperty = "current_folder", kSpecial = "special";

struct Recording {
  std::mutex mutex;
  std::string source;
  std::map<std::string, std::string> properties;
};

constinit Recording* recording = nullptr;

std::string current_folder() {
  std::error_code ignored;
  return fs::current_path(ignored).generic_string();
}

std::string state_of(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) return "absent";
  if (fs::is_directory(status)) return "folder";
  if (!fs::is_regular_file(status)) return std::string(kSpecial);
  try {
    return digest_of(bytecode::as_text(ports::MappedFile(path).bytes()));
  } catch (const std::system_error&) {
    return "unreadable";
  }
}

void record(const std::string& path) {
  const std::lock_guard lock(recording->mutex);
  if (path == recording->source || packed_path(path)) return;
  const auto [input, is_new] = recording->properties.try_emplace(std::string(kInputPrefix) + path);
  if (!is_new) return;
  input->second = state_of(path);
  if (input->second == kSpecial) recording->properties.emplace(kUncacheable, "true");
  // The code server makes relative folders absolute, and from another folder it would arrive at other paths.
  if (const std::string folder = current_folder(); path.starts_with(folder)) {
    recording->properties.emplace(kFolderProperty, folder);
  }
}

std::string applications_in(const std::string& folders) {
  std::set<std::string> paths;
  std::istringstream list(folders);
  std::error_code ignored;
  for (std::string folder; std::getline(list, folder, ports::system::kListSeparator);) {
    for (const auto& entry : fs::directory_iterator(folder, ignored))
      paths.insert(fs::absolute(entry, ignored).string());
  }
  std::string text;
  for (const std::string& path : paths) text.append(path).push_back('\0');
  return text;
}

}  // namespace

void record_inputs(const std::string& source) {
  recording = new Recording{.source = source};
  file_name_observer = record;
}

std::map<std::string, std::string> recorded_inputs() {
  const std::lock_guard lock(recording->mutex);
  return recording->properties;
}

bool has_current_inputs(const bytecode::Archive& compiled) {
  for (const std::string_view name : compiled.names(bytecode::Section::properties)) {
    const std::string_view value = compiled.property(name);
    if (name == kFolderProperty && value != current_folder()) return false;
    if (name.starts_with(kInputPrefix) && value != state_of(std::string(name.substr(kInputPrefix.size()))))
      return false;
  }
  return true;
}

std::string code_path_settings() {
  constexpr std::string_view kLibraries = "ERL_LIBS=";
  std::string text;
  for (const std::string& variable : ports::system::own_variables()) {
    if (variable.starts_with("ERL_")) text.append(variable).push_back('\0');
    if (variable.starts_with(kLibraries)) text += applications_in(variable.substr(kLibraries.size()));
  }
  return text;
}

std::string digest_of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return std::to_string(hash.high64) + '-' + std::to_string(hash.low64);
}

}  // namespace clause
