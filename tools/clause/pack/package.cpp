// tools/clause/pack/package.cpp: fills a package from a folder or an archive, and writes it to an archive.
#include "tools/clause/pack/package.h"

#include <algorithm>

#include "bytecode/beam/beam_file.h"
#include "vm/code/constant_check.h"

namespace clause::pack {

namespace {

fs::path root_of(const fs::path& ebin) { return (fs::absolute(ebin) / "..").lexically_normal(); }

// Clause loads no native code, and these files can be large.
bool is_native_code(const fs::path& path) {
  const fs::path extension = path.extension();
  return extension == ".so" || extension == ".o" || extension == ".a";
}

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
  files["ebin/" + name + ".app"] = {text, false};
}

void Package::write_to(bytecode::ArchiveWriter& writer, bool with_beams) const {
  if (!name.empty()) writer.add_application({name, folder});
  for (const auto& [path, file] : files) writer.add_file(folder.empty() ? path : folder + '/' + path, file);
  for (const auto& [module_name, module] : modules) {
    writer.add_module(module_name, module.image, name);
    if (with_beams && !module.beam.empty()) writer.add_beam(module_name, module.beam);
  }
}

std::vector<fs::path> files_of_package(const fs::path& ebin) {
  std::vector<fs::path> files = children_of(ebin);
  const auto is_beam = [](const fs::path& path) { return path.native().ends_with(".beam"); };
  const auto is_app_file = [](const fs::path& path) { return path.native().ends_with(".app"); };
  std::erase_if(files, [&](const fs::path& path) { return !is_beam(path) && !is_app_file(path); });
  if (std::ranges::none_of(files, is_app_file)) return files;
  for (const char* folder : {"priv", "include"}) {
    for (fs::path& path : files_under(root_of(ebin) / folder)) {
      if (!is_native_code(path)) files.push_back(std::move(path));
    }
  }
  return files;
}

Package read_package(const fs::path& ebin, Storage& storage) {
  Package package;
  const fs::path root = root_of(ebin);
  for (const fs::path& path : files_of_package(ebin)) {
    const Bytes contents = storage.read(path);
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
    package.modules[std::string(module)] = {*archive.find_module(module), archive.find_beam(module).value_or(Bytes())};
  }
  const std::string prefix = std::string(application.folder) + '/';
  for (const std::string_view path : archive.names(bytecode::Section::files)) {
    if (path.starts_with(prefix)) package.files[std::string(path.substr(prefix.size()))] = *archive.find_file(path);
  }
  const std::string name(application.name);
  package.add_app_file(name, package.files["ebin/" + name + ".app"].contents, prefix + "ebin/" + name + ".app");
  return package;
}

}  // namespace clause::pack
