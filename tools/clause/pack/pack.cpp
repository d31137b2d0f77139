// tools/clause/pack/pack.cpp: the steps of packing, in order.
#include "tools/clause/pack/pack.h"

#include <algorithm>

#include "bytecode/module_image.h"
#include "tools/clause/pack/entry_point.h"
#include "tools/clause/pack/executable.h"
#include "tools/clause/pack/linker.h"
#include "tools/clause/pack/support_check.h"

namespace clause::pack {

namespace {

constexpr std::string_view kShebang = "#!/usr/bin/env clause-vm\n";

// The name alone does not tell: Erlang libraries name their wrappers for Elixir that way too.
bool has_elixir_modules(const Package& package) {
  const auto first = package.modules.lower_bound(std::string_view("Elixir."));
  for (auto entry = first; entry != package.modules.end() && entry->first.starts_with("Elixir."); ++entry) {
    const std::vector<std::string_view> atoms = bytecode::ModuleImage(entry->second.image).atoms;
    if (std::ranges::find(atoms, "__info__") != atoms.end()) return true;
  }
  return false;
}

// In order of precedence. Elixir's applications have common names (logger, mix), so only Elixir programs see them.
void fill_library(Library& library, const Options& options, const Program& program, const Otp& otp) {
  for (const std::string& folder : options.libraries) {
    if (!fs::is_directory(folder)) throw std::runtime_error("--lib " + folder + ": not a folder");
    library.add_folder(folder);
  }
  if (!options.without_otp) library.add_otp(otp);
  for (const fs::path& folder : folders_in_variable("ERL_LIBS")) library.add_folder(folder);
  const bool is_elixir = has_elixir_modules(program.loose) || std::ranges::any_of(program.packages, has_elixir_modules);
  if (!is_elixir || program.application("elixir") != nullptr || library.has_application("elixir")) return;
  if (const auto elixir = find_on_path("elixir")) library.add_folder(elixir->parent_path().parent_path() / "lib");
  if (!library.has_application("elixir")) {
    throw std::runtime_error(
        "Elixir's libraries were not found; put elixir on PATH, or name its lib folder with --lib");
  }
}

void write_output(bytecode::ArchiveWriter& writer, const Options& options, const Otp& otp, const std::string& main) {
  const std::string release = std::to_string(otp.release);
  writer.set_property("main", main);
  writer.set_property("otp_release", release);
  writer.set_property("erts_version", otp.erts_version);
  if (!otp.version_text.empty()) writer.add_file(otp.version_file(), {bytecode::as_bytes(otp.version_text), false});
  const std::vector<uint8_t> archive = writer.finish();
  if (options.standalone) {
    const bytecode::MappedFile vm(own_vm());
    const auto trailer = bytecode::ArchiveWriter::trailer(archive.size());
    replace_file(options.output, {loadable_part(vm.bytes()), archive, trailer}, /*executable=*/true);
  } else {
    replace_file(options.output, {bytecode::as_bytes(options.shebang ? kShebang : ""), archive}, options.shebang);
  }
}

}  // namespace

void pack_program(const Options& options) {
  Storage storage;
  Program program(storage);
  for (const std::string& input : options.inputs) {
    std::error_code absent;
    if (fs::equivalent(input, options.output, absent)) throw std::runtime_error(input + " is both input and output");
    program.add_input(input);
  }
  const Otp otp = choose_otp(options.otp, program.otp_release());
  program.compile_sources(otp);

  Library library(storage, options.keep_beams);
  fill_library(library, options, program, otp);
  Library left_out(storage, false);
  if (options.without_otp) left_out.add_otp(otp);
  const std::string main = prepare_entry_point(program, library, options.main_module, storage);
  Linker linker(program, library, left_out);
  for (const std::string& name : options.applications) {
    if (!linker.need_application(name)) throw std::runtime_error("--app " + name + ": no such application");
  }
  linker.need_module(main);
  warn_of_missing_support(linker.modules(), program, library, left_out);
  linker.need_whole_program();

  bytecode::ArchiveWriter writer;
  for (const auto& [name, package] : linker.applications()) {
    if (package->otp_release > otp.release) {
      throw std::runtime_error(name + " was compiled by OTP " + std::to_string(package->otp_release) +
                               "; name an installation at least as new with --otp");
    }
    package->write_to(writer, options.keep_beams);
  }
  for (const Package& package : program.packages) package.write_to(writer, /*with_beams=*/true);
  program.loose.write_to(writer, /*with_beams=*/true);
  for (const auto& [name, value] : program.properties) writer.set_property(name, value);
  write_output(writer, options, otp, main);
}

void pack_library(const Options& options) {
  Storage storage;
  const Otp otp = choose_otp(options.otp, 0);
  Library library(storage, options.keep_beams);
  library.add_otp(otp);
  bytecode::ArchiveWriter writer;
  for (const std::string& name : library.application_names()) {
    library.package(name).write_to(writer, options.keep_beams);
  }
  Package launcher;
  const std::string main = prepare_compiler_entry_point(launcher, storage);
  launcher.write_to(writer, /*with_beams=*/false);
  write_output(writer, options, otp, main);
}

}  // namespace clause::pack
