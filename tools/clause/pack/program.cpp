// tools/clause/pack/program.cpp: reads .beam files, Erlang source and escripts.
#include "tools/clause/pack/program.h"

#include <algorithm>
#include <sstream>

#include "bytecode/beam/beam_file.h"
#include "bytecode/escript.h"
#include "tools/clause/pack/compiler.h"
#include "tools/clause/pack/zip.h"

namespace clause::pack {

namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf", kZipSignature = "PK";

// `-escript main MODULE` names the module to start.
std::optional<std::string> main_in_flags(std::string_view line) {
  std::istringstream words{std::string(line)};
  for (std::string word; words >> word;) {
    if (word == "-escript" && words >> word && word == "main" && words >> word) return word;
  }
  return {};
}

}  // namespace

void Program::add_input(const fs::path& path) { fs::is_directory(path) ? add_folder(path) : add_file(path); }

void Program::add_file(const fs::path& path) {
  const Bytes bytes = storage_.read(path);
  std::string_view text = bytecode::as_text(bytes);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (bytecode::Archive::has_signature(bytes)) throw std::runtime_error(path.string() + ": already a .cbc file");
  if (path.extension() == ".beam" || bytecode::BeamFile::has_signature(bytes)) {
    named_modules.push_back(loose.add_beam(bytes, path, storage_));
  } else if (text.starts_with("#!") || text.starts_with(kZipSignature) || path.extension() == ".escript") {
    add_escript(path, text);
  } else if (path.extension() == ".erl") {
    named_modules.push_back(sources_.emplace_back(module_source(path, bytecode::as_text(bytes))).module);
  } else {
    throw std::runtime_error(path.string() + ": not a .beam file, an .erl file or an escript");
  }
}

void Program::add_escript(const fs::path& path, std::string_view text) {
  const auto [kind, has_shebang, flags, body] = bytecode::Escript(text);
  std::string own_module = path.extension() == ".escript" ? path.stem() : path.filename();
  if (kind == bytecode::Escript::Kind::archive) {
    add_escript_archive(path, bytecode::as_bytes(body));
  } else if (kind == bytecode::Escript::Kind::beam) {
    own_module = loose.add_beam(bytecode::as_bytes(body), path, storage_);
  } else {
    own_module = sources_.emplace_back(complete_script(path, text)).module;
  }
  if (!declared_main.empty()) return;
  declared_main = main_in_flags(flags).value_or(own_module);
  if (!flags.empty()) properties["flags"] = flags;
}

// Applications lie in folders of their own; any other module is loose.
void Program::add_escript_archive(const fs::path& path, Bytes zip) {
  std::map<std::string, bytecode::PackedFile> files;
  try {
    files = read_zip(zip, storage_);
  } catch (const bytecode::FormatError& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
  std::map<std::string, Package*> by_folder;
  for (const auto& [name, file] : files) {
    const fs::path inner = name;
    if (inner.extension() != ".app" || inner.parent_path().filename() != "ebin") continue;
    Package& package = packages.emplace_back();
    package.add_app_file(inner.stem(), file.contents, path / inner);
    by_folder[inner.parent_path().parent_path()] = &package;
  }
  for (const auto& [name, file] : files) {
    const fs::path inner = name;
    fs::path folder = inner.parent_path();
    while (!by_folder.contains(folder) && folder.has_relative_path()) folder = folder.parent_path();
    Package& package = by_folder.contains(folder) ? *by_folder[folder] : loose;
    const std::string relative = folder.empty() ? inner : inner.lexically_relative(folder);
    if (inner.extension() == ".beam" && !relative.starts_with("priv/")) {
      package.add_beam(file.contents, path / inner, storage_);
    } else if (inner.is_relative() && !relative.starts_with("../")) {
      package.files[relative] = file;
    }
  }
}

void Program::compile_sources(const Otp& otp) {
  if (sources_.empty()) return;
  const std::vector<Bytes> beams = compile(sources_, otp, storage_);
  for (size_t i = 0; i < beams.size(); ++i) loose.add_beam(beams[i], sources_[i].path, storage_);
  sources_.clear();
}

int Program::otp_release() const {
  int release = loose.otp_release;
  for (const Package& package : packages) release = std::max(release, package.otp_release);
  return release;
}

const Package* Program::package_of(std::string_view module) const {
  if (loose.modules.contains(module)) return &loose;
  for (auto package = packages.rbegin(); package != packages.rend(); ++package) {
    if (package->modules.contains(module)) return &*package;
  }
  return nullptr;
}

const Package* Program::application(std::string_view name) const {
  for (auto package = packages.rbegin(); package != packages.rend(); ++package) {
    if (!name.empty() && package->name == name) return &*package;
  }
  return nullptr;
}

}  // namespace clause::pack
