// tools/clause/pack/escript_archive.cpp: sorts the files of an escript's archive into packages.
//
// Every file keeps its path, from the root of the packed tree, so that a program finds its data where it expects to.
#include <algorithm>

#include "tools/clause/pack/program.h"
#include "tools/clause/pack/zip.h"

namespace clause::pack {

namespace {

using Files = std::map<std::string, bytecode::PackedFile>;

bool lies_in_priv(const fs::path& path) { return std::ranges::count(path.parent_path(), "priv") != 0; }

bool lies_in_ebin(const fs::path& path) { return path.parent_path().filename() == "ebin" && !lies_in_priv(path); }

// The code server knows an application by its folder's name, which may end in a version.
std::string application_named_by(const fs::path& folder) {
  const std::string name = folder.filename();
  return name.substr(0, name.find('-'));
}

// With a slash between each two.
std::string top_names(const Files& files) {
  std::set<std::string> names;
  for (const auto& [name, file] : files) names.insert(name.substr(0, name.find('/')));
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : "/").append(name);
  return text;
}

Files files_in(const fs::path& script, Bytes zip, Storage& storage) {
  try {
    Files files = read_zip(zip, storage);
    std::erase_if(files,
                  [](const auto& entry) { return entry.first.starts_with('/') || entry.first.starts_with("../"); });
    return files;
  } catch (const bytecode::FormatError& error) {
    throw std::runtime_error(script.string() + ": " + error.what());
  }
}

}  // namespace

void Program::add_escript_archive(const fs::path& path, Bytes zip) {
  const Files files = files_in(path, zip, storage_);
  properties["archive_names"] = top_names(files);

  // A folder with an ebin is an application, even without an .app file.
  std::map<fs::path, Package*> by_folder;
  for (const auto& [name, file] : files) {
    const fs::path folder = fs::path(name).parent_path().parent_path();
    if (!lies_in_ebin(name) || folder.empty() || by_folder.contains(folder)) continue;
    by_folder[folder] = &packages.emplace_back(Package{.name = application_named_by(folder), .folder = folder});
  }

  // An .app file at the top, or in another application's folder, gets a folder of its own, for the code path.
  const auto add_application = [&](const fs::path& inner, Bytes text) {
    const fs::path folder = inner.parent_path().parent_path();
    const bool is_at_home = by_folder.contains(folder) && by_folder[folder]->name == inner.stem();
    if (!is_at_home && application(inner.stem().native()) != nullptr) return;
    Package& package = is_at_home ? *by_folder[folder] : packages.emplace_back();
    package.add_app_file(inner.stem(), text, path / inner);
    if (is_at_home) package.folder = folder;
    if (is_at_home || !inner.has_parent_path()) return;
    const std::string priv = folder / "priv/";
    for (auto entry = files.lower_bound(priv); entry != files.end() && entry->first.starts_with(priv); ++entry) {
      package.files["priv/" + entry->first.substr(priv.size())] = entry->second;
    }
  };

  std::vector<Files::const_pointer> other_modules;
  for (const auto& entry : files) {
    const fs::path inner = entry.first;
    const fs::path folder = inner.parent_path().parent_path();
    const bool is_on_path =
        (lies_in_ebin(inner) || !inner.has_parent_path()) && !inner.stem().native().starts_with("._");
    if (inner.extension() == ".beam" && lies_in_ebin(inner) && by_folder.contains(folder) && is_on_path) {
      by_folder[folder]->add_beam(entry.second.contents, path / inner, storage_);
      continue;
    }
    if (inner.extension() == ".app" && is_on_path) add_application(inner, entry.second.contents);
    if (inner.extension() == ".beam" && !lies_in_priv(inner)) other_modules.push_back(&entry);
    if (inner.extension() != ".beam" || inner.has_parent_path()) loose.files.insert(entry);
  }

  // As on escript's code path, the ebin folders come before the top. What lies elsewhere may be only data.
  std::ranges::stable_partition(other_modules, [](auto* entry) { return !fs::path(entry->first).has_parent_path(); });
  for (const auto* entry : other_modules) {
    const fs::path inner = entry->first;
    try {
      if (package_of(inner.stem().native()) == nullptr) loose.add_beam(entry->second.contents, path / inner, storage_);
    } catch (const std::runtime_error&) {
      if (!inner.has_parent_path()) throw;
    }
  }
}

}  // namespace clause::pack
