// tools/clause/pack/pack.cpp: the steps of packing, in order.
#include "tools/clause/pack/pack.h"

#include <algorithm>

#include "bytecode/beam/beam_file.h"
#include "bytecode/module_image.h"
#include "ports/mapped_file.h"
#include "tools/clause/pack/entry_point.h"
#include "tools/clause/pack/executable.h"
#include "tools/clause/pack/library_beams.h"
#include "tools/clause/pack/native_libraries.h"
#include "tools/clause/pack/own_escript.h"
#include "tools/clause/pack/project_settings.h"
#include "tools/clause/pack/support_check.h"
#include "vm/script/elixir.h"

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
  const bool is_elixir = !program.elixir_script.empty() || has_elixir_modules(program.loose) ||
                         std::ranges::any_of(program.packages, has_elixir_modules);
  if (!is_elixir || program.application("elixir") != nullptr || library.has_application("elixir")) return;
  library.add_folder(find_elixir_libraries());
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

int release_of_elixir(const fs::path& libraries, Storage& storage) {
  return libraries.empty() ? 0 : bytecode::BeamFile(storage.read(libraries / "elixir/ebin/elixir.beam")).otp_release();
}

Otp otp_for(const Program& program, const Options& options, Storage& storage) {
  const int for_script = program.elixir_script.empty() ? 0 : release_of_elixir(find_elixir_libraries(), storage);
  Otp otp = choose_otp(options.otp, std::max(program.otp_release(), for_script));
  if (const int built = program.service.otp_release; built != 0 && built != otp.release) {
    throw std::runtime_error("the release was made with OTP " + std::to_string(built) + ", not " +
                             std::to_string(otp.release) + "; name that installation with --otp");
  }
  return otp;
}

// A release may hold copies of OTP's applications.
void mark_owners_in_release(Program& program, const Otp& otp, Storage& storage) {
  Library installed(storage);
  installed.add_otp(otp);
  for (Package& package : program.packages) {
    if (!package.is_from_build) continue;
    if (program.depends_on(package.name)) package.owner = Owner::dependency;
    if (!installed.has_application(package.name)) continue;
    package.owner = Owner::language;
    package.drop_native_libraries();
  }
}

void read_project(Program& program, const Library& library, const Otp& otp, Storage& storage) {
  if (program.project.tool == Project::Tool::mix) read_mix_settings(program, elixir_command(library), otp, storage);
  if (program.project.tool == Project::Tool::rebar3) read_rebar3_settings(program, storage);
  if (program.service.has_boot_script) mark_owners_in_release(program, otp, storage);
  // An escript or a release of mix holds Elixir's own applications.
  if (program.application("elixir") == nullptr) return;
  for (Package& package : program.packages) {
    if (is_elixir_application(package.name)) package.owner = Owner::language;
  }
}

bool is_packed(const Package& package, const Linker& linker) {
  return package.name.empty() || linker.needs(package.name);
}

Calls calls_of(const Program& program, const std::string& main, const Linker& linker) {
  std::vector<std::string> first_modules{main, kMixSettings};
  for (const Package& package : program.packages) {
    if (is_packed(package, linker)) std::ranges::copy(package.app.settings, std::back_inserter(first_modules));
  }
  return calls_reached(program, first_modules);
}

bool is_called(const Calls& calls, const Call& call) {
  return std::ranges::any_of(calls, [&](const auto& entry) { return entry.second.contains(call); });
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

void write_output(bytecode::ArchiveWriter& writer, const Options& options, const Otp& otp, const std::string& main,
                  bool loads_nifs = false) {
  const std::string release = std::to_string(otp.release);
  if (!main.empty()) writer.set_property("main", main);
  writer.set_property("otp_release", release);
  writer.set_property("erts_version", otp.erts_version);
  if (!otp.version_text.empty()) writer.add_file(otp.version_file(), {bytecode::as_bytes(otp.version_text), false});
  const std::vector<uint8_t> archive = writer.finish();
  if (options.standalone) {
    const Target& target = target_named(options.target);
    const ports::MappedFile vm(vm_for(target, loads_nifs));
    const fs::path name = fs::path(options.output).filename();
    replace_file(options.output, {standalone_executable(vm.bytes(), archive, name.string())}, /*executable=*/true);
    if (target.system == "Windows" && name.extension() != ".exe")
      warn("Windows will run " + options.output + " only under a name that ends in .exe");
  } else {
    replace_file(options.output, {bytecode::as_bytes(options.shebang ? kShebang : ""), archive}, options.shebang);
  }
}

void write_library(Library& library, const char* entry_point, const Options& options, const Otp& otp,
                   Storage& storage) {
  std::deque<Package> packages;
  for (const std::string& name : library.application_names()) {
    packages.push_back(is_graphical(name) ? library.package(name) : library.package_with_originals(name));
  }
  const std::string main = prepare_library_entry_point(packages.emplace_back(), entry_point, storage);
  bytecode::ArchiveWriter writer;
  for (const Package& package : packages) package.write_to(writer);
  write_output(writer, options, otp, main);
}

void check_age(const std::string& name, int release, const Otp& otp) {
  if (release <= otp.release) return;
  throw std::runtime_error(name + " was compiled by OTP " + std::to_string(release) +
                           ", and Clause has the libraries of OTP " + std::to_string(otp.release) +
                           "; use `clause pack --otp`");
}

}  // namespace

void pack_program(const Options& options) {
  const Target& target = target_named(options.target);
  if (options.standalone) vm_for(target, false);  // A missing one is reported before any work is done.
  Storage storage;
  const FileFilter filter(options.allowed, options.excluded, permissions_for(options.output));
  Program program(storage, filter);
  for (const std::string& input : options.inputs) {
    std::error_code absent;
    if (fs::equivalent(input, options.output, absent)) throw std::runtime_error(input + " is both input and output");
    program.add_input(input);
  }
  const Otp otp = otp_for(program, options, storage);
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
  for (const std::string& name : program.service.applications) {
    if (!linker.need_application(name) && !left_out.has_application(name)) {
      throw std::runtime_error("the application " + name + " was not found; name its folder with --lib");
    }
  }
  linker.need_whole_program(main);

  const Calls calls = calls_of(program, main, linker);
  warn_of_missing_support(calls, program, linker, library, left_out);
  if (is_called(calls, {"escript", "extract", 2})) add_own_escript(program, storage);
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
  if (options.compress || main.empty()) writer.compress();
  if (!options.target.empty()) refuse_foreign_libraries(packages, target);
  const bool loads_nifs = report_native_libraries(packages, target) || is_called(calls, {"erlang", "load_nif", 2});
  write_output(writer, options, otp, main, loads_nifs);
}

void pack_library(const Options& options) {
  Storage storage;
  const Otp otp = choose_otp(options.otp, 0);
  Library library(storage);
  library.add_otp(otp);
  write_library(library, "compile", options, otp, storage);
}

void pack_elixir(const Options& options) {
  Storage storage;
  const Otp otp = choose_otp(options.otp, 0);
  check_age("Elixir", release_of_elixir(options.inputs[0], storage), otp);
  Library library(storage);
  library.add_folder(options.inputs[0]);
  write_library(library, "elixir_script", options, otp, storage);
}

void pack_overlay(const Options& options) {
  Storage storage;
  const FileFilter filter;
  Program program(storage, filter);
  program.add_escript(options.inputs[0], bytecode::as_text(storage.read(options.inputs[1])));
  const Otp otp = choose_otp(options.otp, 0);
  check_age(options.inputs[0], program.otp_release(), otp);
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
