// tools/clause/pack/program.cpp: reads .beam files, Erlang source and escripts.
#include "tools/clause/pack/program.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "bytecode/beam/beam_file.h"
#include "bytecode/escript.h"
#include "tools/clause/pack/compiler.h"
#include "tools/clause/pack/term_text.h"
#include "vm/script/elixir.h"

namespace clause::pack {

std::string main_in_flags(std::string_view flags) {
  std::istringstream words{std::string(flags)};
  for (std::string word; words >> word;) {
    if (word == "-escript" && words >> word && word == "main" && words >> word) return word;
  }
  return {};
}

void Program::add_input(const fs::path& path) { fs::is_directory(path) ? add_folder(path) : add_file(path); }

void Program::add_file(const fs::path& path) {
  const Bytes bytes = storage_.read(path);
  const std::string_view text = bytecode::as_text(bytes);
  const bool is_escript = without_byte_order_mark(text).starts_with("#!") || path.extension() == ".escript" ||
                          bytecode::Escript(text).kind != bytecode::Escript::Kind::source;
  if (bytecode::Archive::has_signature(bytes)) throw std::runtime_error(path.string() + ": already a .cbc file");
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension == ".rel") {
    const fs::path folder = fs::absolute(path).parent_path();
    add_release(folder, folder, path);
  } else if (extension == ".tar" || extension == ".tgz" || path.native().ends_with(".tar.gz")) {
    add_release_archive(path);
  } else if (is_elixir_script(path, text)) {
    add_elixir_script(path);
  } else if (extension == ".beam" || bytecode::BeamFile::has_signature(bytes)) {
    named_modules.push_back(loose.add_beam(bytes, path, storage_));
  } else if (is_escript) {
    add_escript(path, text);
  } else if (extension == ".erl") {
    named_modules.push_back(sources_.emplace_back(module_source(path, text)).module);
  } else {
    throw std::runtime_error(path.string() + ": not a .beam file, an .erl or .exs file, an escript or a release");
  }
}

void Program::add_escript(const fs::path& path, std::string_view text) {
  const auto [kind, skips_first_line, flags, body] = bytecode::Escript(text);
  std::string own_module = path.stem();
  if (kind == bytecode::Escript::Kind::archive) {
    add_escript_archive(path, bytecode::as_bytes(body));
  } else if (kind == bytecode::Escript::Kind::beam) {
    own_module = loose.add_beam(bytecode::as_bytes(body), path, storage_);
  } else {
    own_module = sources_.emplace_back(complete_script(path, text)).module;
  }
  if (!declared_main.empty()) return;
  if (kind == bytecode::Escript::Kind::archive) declared_main = main_in_flags(flags);
  if (declared_main.empty()) declared_main = own_module;
  escript = text;
  if (!flags.empty()) properties["flags"] = flags;
  note_names_in(flags);
}

bool Program::add_settings(const fs::path& file, const std::string& packed_name) {
  if (!fs::is_regular_file(file) || !filter_.admits(file)) return false;
  const std::string_view text = without_byte_order_mark(bytecode::as_text(storage_.read(file)));
  if (!bytecode::is_source_text(text)) throw std::runtime_error(file.string() + ": not text in UTF-8");
  loose.files[packed_name] = {bytecode::as_bytes(text), false};
  note_names_in(text);
  return true;
}

// The text may be Erlang or Elixir. In `Code.fetch_docs`, either part may be a name, and so may the two together.
void Program::note_names_in(std::string_view text) {
  const auto is_in_word = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '@'; };
  std::string dotted;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const end = std::find_if_not(next, text.end(), is_in_word);
    const std::string word(next, end);
    dotted += word;
    if (!word.empty()) named.insert({word, dotted, "Elixir." + dotted});
    const bool goes_on = end != text.end() && *end == '.' && !word.empty() && dotted.size() < UINT8_MAX;
    dotted = goes_on ? dotted + '.' : "";
    next = end == text.end() ? end : end + 1;
  }
}

void Program::compile_sources(const Otp& otp) {
  if (sources_.empty()) return;
  const std::vector<Bytes> beams = compile(sources_, otp, storage_);
  for (size_t i = 0; i < beams.size(); ++i) loose.add_beam(beams[i], sources_[i].path, storage_);
  sources_.clear();
}

int Program::otp_release() const {
  int release = std::max(loose.otp_release, service.otp_release);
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

bool Program::depends_on(std::string_view application) const {
  return std::ranges::any_of(
      packages, [&](const Package& package) { return std::ranges::count(package.app.dependencies, application) != 0; });
}

}  // namespace clause::pack
