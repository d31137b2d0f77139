// tools/clause/pack/library.cpp: lists applications and their modules, and loads them on demand.
#include "tools/clause/pack/library.h"

#include <algorithm>
#include <cstring>

#include "tools/clause/pack/package_cache.h"

namespace clause::pack {

void Library::add_folder(const fs::path& folder, const FileFilter* filter) {
  std::vector<fs::path> newest_first = children_of(folder);
  std::ranges::sort(newest_first, [](const fs::path& left, const fs::path& right) {
    return strverscmp(left.c_str(), right.c_str()) > 0;
  });
  for (const fs::path& root : newest_first) {
    const std::string folder_name = root.filename();
    const std::string name = folder_name.substr(0, folder_name.find('-'));
    const fs::path ebin = root / "ebin";
    if (entries_.contains(name) || !fs::exists(ebin / (name + ".app"))) continue;
    entries_[name] = {.ebin = ebin, .filter = filter};
    for (const auto& file : fs::directory_iterator(ebin)) {
      std::string_view module = file.path().native();
      if (!module.ends_with(".beam")) continue;
      module.remove_suffix(std::strlen(".beam"));
      owners_.emplace(module.substr(module.rfind('/') + 1), name);
    }
  }
}

void Library::add_otp(const Otp& otp) {
  if (!otp.is_packed) return add_folder(otp.path / "lib");
  packed_ = std::make_unique<bytecode::Archive>(storage_.read(otp.path));
  for (const auto& application : packed_->applications()) entries_.try_emplace(std::string(application.name));
  for (const std::string_view module : packed_->module_names()) {
    const auto owner = packed_->application_of(module);
    if (owner && entries_.find(owner->name)->second.ebin.empty()) owners_.emplace(module, owner->name);
  }
}

std::vector<std::string> Library::application_names() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

std::string_view Library::application_of(std::string_view module) const {
  const auto found = owners_.find(std::string(module));
  return found == owners_.end() ? std::string_view() : found->second;
}

fs::path Library::ebin_of(std::string_view application) const {
  const auto found = entries_.find(application);
  return found == entries_.end() ? fs::path() : found->second.ebin;
}

const Package& Library::package(std::string_view application) {
  Entry& entry = entries_.find(application)->second;
  if (entry.package) return *entry.package;
  Package& package = entry.package.emplace(
      entry.ebin.empty()
          ? read_package(*packed_, *packed_->find_application(application))
          : read_package_through_cache(entry.ebin, entry.filter ? *entry.filter : FileFilter(), storage_));
  package.owner = entry.filter == nullptr || is_elixir_application(application) ? Owner::language : Owner::dependency;
  if (package.owner == Owner::language) package.drop_native_libraries();
  return package;
}

Package Library::package_with_originals(std::string_view application) {
  Package whole = package(application);
  const fs::path& ebin = entries_.find(application)->second.ebin;
  for (auto& [name, module] : whole.modules) {
    const std::string chunk = std::string(kDocumentationFolder) + name + ".chunk";
    if (ebin.empty()) {
      module.beam = packed_->find_beam(name).value_or(Bytes());
      if (const auto file = packed_->find_file(whole.folder + '/' + chunk)) whole.files[chunk] = *file;
    } else {
      if (const fs::path beam = ebin / (name + ".beam"); fs::exists(beam)) module.beam = storage_.read(beam);
      if (const fs::path file = ebin / ".." / chunk; fs::exists(file))
        whole.files[chunk] = {storage_.read(file), false};
    }
  }
  return whole;
}

}  // namespace clause::pack
