// tools/clause/pack/pack.cpp: the steps of packing, in order.
#include "tools/clause/pack/pack.h"

#include <algorithm>

#include "bytecode/module_image.h"
#include "tools/clause/pack/entry_point.h"
#include "tools/clause/pack/executable.h"
#include "tools/clause/pack/library_beams.h"
#include "tools/clause/pack/own_escript.h"
#include "tools/clause/pack/project_settings.h"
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
void fill_library(Library& library, const Options& options, const FileFilter& filter, const Program& program,
                  const Otp& otp) {
  for (const std::string& folder : options.libraries) {
    if (!fs::is_directory(folder)) throw std::runtime_error("--lib " + folder + ": not a folder");
    library.add_folder(folder, &filter);
  }
  if (!options.without_otp) library.add_otp(otp);
  for (const fs::path& folder : folders_in_variable("ERL_LIBS")) library.add_folder(folder, &filter);
  const bool is_elixir = has_elixir_modules(program.loose) || std::ranges::any_of(program.packages, has_elixir_modules);
  if (!is_elixir || program.application("elixir") != nullptr || library.has_application("elixir")) return;
  if (const auto elixir = find_on_path("elixir")) library.add_folder(elixir->parent_path().parent_path() / "lib");
  if (!library.has_application("elixir")) {
    throw std::runtime_error(
        "Elixir's libraries were not found; put elixir on PATH, or name its lib folder with --lib");
  }
}

// The one whose libraries are packed, if it can be told.
fs::path elixir_command(const Library& library) {
  if (const fs::path ebin = library.ebin_of("elixir"); !ebin.empty()) {
    const fs::path command = fs::absolute(ebin) / "../../../bin/elixir";
    if (is_executable(command)) return fs::canonical(command);
  }
  if (const auto command = find_on_path("elixir")) return *command;
  throw std::runtime_error("only Mix can read a mix project's configuration; put elixir on PATH");
}

void read_project(Program& program, const Library& library, const Otp& otp, Storage& storage) {
  if (program.project.tool == Project::Tool::mix) read_mix_settings(program, elixir_command(library), otp, storage);
  if (program.project.tool == Project::Tool::rebar3) read_rebar3_settings(program, storage);
  // An escript of mix holds Elixir's own applications.
  if (program.application("elixir") == nullptr) return;
  for (Package& package : program.packages) {
    if (is_elixir_application(package.name)) package.owner = Owner::language;
  }
}

bool is_packed(const Package& package, const Linker& linker) {
  return package.name.empty() || linker.needs(package.name);
}

Calls calls_of(const Program& program, const std::string& main, const Linker& linker) {
  std::vector<std::string> first_modules{main};
  for (const Package& package : program.packages) {
    if (is_packed(package, linker)) std::ranges::copy(package.app.settings, std::back_inserter(first_modules));
  }
  return calls_reached(program, first_modules);
}

// In the order in which they are written, where the later wins.
std::vector<Package> packages_to_write(const Program& program, Library& library, const Linker& linker, Beams beams,
                                       Storage& storage) {
  std::vector<Package> packages;
  for (const auto& [name, package] : linker.applications()) {
    packages.push_back(beams == Beams::none ? *package : library.package_with_originals(name));
    reduce_beams(packages.back(), beams, storage);
  }
  for (const Package& package : program.packages) {
    if (!is_packed(package, linker)) continue;
    Package& copy = packages.emplace_back(package);
    if (copy.owner == Owner::user) continue;
    if (!linker.needs("mix")) {
      std::erase_if(copy.modules, [](const auto& entry) { return entry.first.starts_with(kMixTaskPrefix); });
    }
    if (copy.owner == Owner::language || beams == Beams::interfaces) reduce_beams(copy, beams, storage);
  }
  packages.push_back(program.loose);
  return packages;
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
  const FileFilter filter(options.allowed, options.excluded, permissions_for(options.output));
  Program program(storage, filter);
  for (const std::string& input : options.inputs) {
    std::error_code absent;
    if (fs::equivalent(input, options.output, absent)) throw std::runtime_error(input + " is both input and output");
    program.add_input(input);
  }
  const Otp otp = choose_otp(options.otp, program.otp_release());
  program.compile_sources(otp);

  Library library(storage);
  fill_library(library, options, filter, program, otp);
  Library left_out(storage);
  if (options.without_otp) left_out.add_otp(otp);
  read_project(program, library, otp, storage);
  const std::string main = prepare_entry_point(program, library, options.main_module, storage);
  Linker linker(program, library, left_out);
  for (const std::string& name : options.applications) {
    if (!linker.need_application(name)) throw std::runtime_error("--app " + name + ": no such application");
  }
  linker.need_whole_program(main);

  const Calls calls = calls_of(program, main, linker);
  warn_of_missing_support(calls, program, linker, library, left_out);
  if (std::ranges::any_of(calls, [](const auto& entry) { return entry.second.contains({"escript", "extract", 2}); })) {
    add_own_escript(program, storage);
  }
  const Beams beams = options.keep_beams ? Beams::whole : beams_needed(calls, program, linker);
  const std::vector<Package> packages = packages_to_write(program, library, linker, beams, storage);
  bytecode::ArchiveWriter writer;
  for (const Package& package : packages) {
    if (package.otp_release > otp.release) {
      throw std::runtime_error(package.name + " was compiled by OTP " + std::to_string(package.otp_release) +
                               "; name an installation at least as new with --otp");
    }
    package.write_to(writer);
  }
  for (const auto& [name, value] : program.properties) writer.set_property(name, value);
  write_output(writer, options, otp, main);
}

void pack_library(const Options& options) {
  Storage storage;
  const Otp otp = choose_otp(options.otp, 0);
  Library library(storage);
  library.add_otp(otp);
  std::deque<Package> packages;
  for (const std::string& name : library.application_names()) {
    packages.push_back(is_graphical(name) ? library.package(name) : library.package_with_originals(name));
  }
  const std::string main = prepare_compiler_entry_point(packages.emplace_back(), storage);
  bytecode::ArchiveWriter writer;
  for (const Package& package : packages) package.write_to(writer);
  write_output(writer, options, otp, main);
}

void pack_overlay(const Options& options) {
  Storage storage;
  const FileFilter filter;
  Program program(storage, filter);
  program.add_escript(options.inputs[0], bytecode::as_text(storage.read(options.inputs[1])));
  const Otp otp = choose_otp(options.otp, 0);
  if (program.otp_release() > otp.release) {
    throw std::runtime_error(options.inputs[0] + ": it was compiled by OTP " + std::to_string(program.otp_release()) +
                             ", and Clause has the libraries of OTP " + std::to_string(otp.release) +
                             "; use `clause pack --otp`");
  }
  Library library(storage);
  if (program.package_of(program.declared_main) == nullptr) library.add_otp(otp);
  const std::string main = prepare_entry_point(program, library, "", storage);
  bytecode::ArchiveWriter writer;
  for (const Package& package : program.packages) package.write_to(writer);
  program.loose.write_to(writer);
  for (const auto& [name, value] : program.properties) writer.set_property(name, value);
  write_output(writer, options, otp, main);
}

}  // namespace clause::pack
