// tools/clause/pack/package.cpp: fills a package from a folder or an archive, and writes it to an archive.
#include "tools/clause/pack/package.h"

#include <algorithm>

#include "bytecode/beam/beam_file.h"
#include "tools/clause/pack/term_text.h"
#include "vm/code/constant_check.h"

namespace clause::pack {

namespace {

fs::path root_of(const fs::path& ebin) { return (fs::absolute(ebin) / "..").lexically_normal(); }

bool is_app_file(const fs::path& path) { return path.native().ends_with(".app"); }

}  // namespace

std::string Package::add_beam(Bytes beam, const std::string& origin, Storage& storage) {
  try {
    const Bytes image = storage.keep(lower_and_check(beam));
    otp_release = std::max(otp_release, bytecode::BeamFile(beam).otp_release());
    std::string module(bytecode::ModuleImage(image).atoms[0]);
    modules[module] = {image, beam};
    return module;
  } catch (const bytecode::FormatError& error) {
    throw std::runtime_error(origin + ": " + error.what());
  }
}

void Package::add_app_file(const std::string& application, Bytes text, const std::string& origin) {
  try {
    app = parse_app_file(bytecode::as_text(text));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(origin + ": " + error.what());
  }
  name = application;
  const bool has_plain_version = !app.version.empty() && app.version.find('/') == std::string::npos;
  folder = "lib/" + name + (has_plain_version ? '-' + app.version : "");
  files["ebin/" + name + ".app"] = {bytecode::as_bytes(without_byte_order_mark(bytecode::as_text(text))), false};
}

void Package::drop_native_libraries() {
  std::erase_if(files, [](const auto& entry) {
    const std::string_view contents = bytecode::as_text(entry.second.contents);
    const fs::path extension = fs::path(entry.first).extension();
    return (extension == ".so" || extension == ".o" || extension == ".a") &&
           (contents.starts_with("\177ELF") || contents.starts_with("!<arch>"));
  });
}

void Package::write_to(bytecode::ArchiveWriter& writer) const {
  if (!name.empty()) writer.add_application({name, folder});
  for (const auto& [path, file] : files) writer.add_file(folder.empty() ? path : folder + '/' + path, file);
  for (const auto& [module_name, module] : modules) {
    writer.add_module(module_name, module.image, name);
    if (!module.beam.empty()) writer.add_beam(module_name, module.beam);
  }
}

std::vector<fs::path> files_of_package(const fs::path& ebin, const FileFilter& filter) {
  std::vector<fs::path> files = children_of(ebin);
  // A Mac leaves a file named ._NAME beside each one that it copies to a foreign disk or archive.
  std::erase_if(files, [](const fs::path& path) {
    return (!path.native().ends_with(".beam") && !is_app_file(path)) || path.filename().native().starts_with("._");
  });
  const auto found = std::ranges::find_if(files, is_app_file);
  if (found == files.end()) return files;
  const fs::path app_file = *found;  // NOLINT(performance-unnecessary-copy-initialization): `files` grows
  for (const char* folder : {"priv", "include"}) {
    std::ranges::move(filter.files_in(root_of(ebin) / folder, app_file), std::back_inserter(files));
  }
  return files;
}

Package read_package(const fs::path& ebin, const std::vector<fs::path>& files, Storage& storage) {
  Package package;
  const fs::path root = root_of(ebin);
  for (const fs::path& path : files) {
    const Bytes contents = path.has_filename() ? storage.read(path) : Bytes();
    if (path.parent_path() != (ebin / "").parent_path()) {
      package.files[path.lexically_relative(root)] = {contents, is_executable(path)};
    } else if (path.extension() == ".beam") {
      package.add_beam(contents, path, storage);
    } else {
      package.add_app_file(path.stem(), contents, path);
    }
  }
  return package;
}

Package read_package(const bytecode::Archive& archive, bytecode::Application application) {
  Package package;
  for (const std::string_view module : archive.module_names()) {
    const auto owner = archive.application_of(module);
    if (!owner || owner->name != application.name) continue;
    package.modules[std::string(module)] = {*archive.find_module(module)};
  }
  const std::string prefix = std::string(application.folder) + '/';
  for (const std::string_view path : archive.names(bytecode::Section::files)) {
    if (!path.starts_with(prefix) || path.substr(prefix.size()).starts_with(kDocumentationFolder)) continue;
    package.files[std::string(path.substr(prefix.size()))] = *archive.find_file(path);
  }
  const std::string name(application.name);
  package.add_app_file(name, package.files["ebin/" + name + ".app"].contents, prefix + "ebin/" + name + ".app");
  return package;
}

bool is_elixir_application(std::string_view name) {
  constexpr std::string_view kNames[] = {"eex", "elixir", "ex_unit", "iex", "logger", "mix"};
  return std::ranges::count(kNames, name) != 0;
}

}  // namespace clause::pack
