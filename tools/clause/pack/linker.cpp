// tools/clause/pack/linker.cpp: walks from module to module, by imports and by atoms.
#include "tools/clause/pack/linker.h"

#include <algorithm>

#include "bytecode/module_image.h"
#include "tools/clause/pack/entry_point.h"

namespace clause::pack {

namespace {

constexpr std::string_view kBaseApplications[] = {"erts", "kernel", "stdlib"};

// These are in every file. Their modules reach each other and, in the end, most of OTP (the shell's help reaches the
// compiler, and so on), so the walk takes one step into them and stops.
bool is_base(std::string_view application) { return std::ranges::count(kBaseApplications, application) != 0; }

// These need a native library to open windows, and reach half of OTP. Common atoms (i, int, et) name their modules.
bool is_graphical(std::string_view application) {
  constexpr std::string_view kNames[] = {"debugger", "et", "observer", "reltool", "wx"};
  return std::ranges::count(kNames, application) != 0;
}

}  // namespace

Linker::Linker(const Program& program, Library& library, const Library& left_out)
    : program_(program), library_(library), left_out_(left_out) {
  for (const std::string_view name : kBaseApplications) {
    if (!include_application(name) && !left_out_.has_application(name) && name != "erts") {
      throw std::runtime_error("the installation of Erlang/OTP has no " + std::string(name) + " application");
    }
  }
}

void Linker::need_module(std::string_view name) {
  follow_import(name);
  visit_pending();
}

bool Linker::need_application(std::string_view name) {
  const bool found = include_application(name);
  visit_pending();
  return found;
}

void Linker::need_whole_program() {
  for (const Package& package : program_.packages) {
    include_application(package.name);
    for (const auto& [name, module] : package.modules) follow_import(name);
  }
  for (const auto& [name, module] : program_.loose.modules) follow_import(name);
  visit_pending();
}

bool Linker::include_application(std::string_view name) {
  if (applications_.contains(name)) return true;
  if (const Package* own = program_.application(name)) {
    if (own_applications_.emplace(name).second) include_dependencies(*own);
    return true;
  }
  if (!library_.has_application(name)) return false;
  const Package& package = library_.package(name);
  applications_.emplace(name, &package);
  if (!is_base(name)) include_dependencies(package);
  return true;
}

void Linker::include_dependencies(const Package& package) {
  const auto& optional = package.app.optional_dependencies;
  for (const std::string& name : package.app.dependencies) {
    if (include_application(name) || left_out_.has_application(name)) continue;
    if (std::ranges::count(optional, name) == 0) {
      warn(package.name + " depends on the application " + name + ", which was not found; name its folder with --lib");
    }
  }
  follow_import(package.app.start_module);
}

void Linker::follow_import(std::string_view module) {
  const auto [name, is_new] = seen_modules_.emplace(module);
  if (is_new) pending_modules_.push_back(*name);
}

void Linker::follow_atom(std::string_view atom) {
  if (!is_graphical(atom)) include_application(atom);
  const std::string_view application = library_.application_of(atom);
  if (program_.package_of(atom) != nullptr || (!application.empty() && !is_base(application))) follow_import(atom);
}

// Null if nothing that may be packed has the module.
const Package* Linker::find_package(std::string_view module) {
  if (const Package* package = program_.package_of(module)) {
    include_application(package->name);
    return package;
  }
  const std::string_view application = library_.application_of(module);
  if (application.empty() || program_.application(application) != nullptr) return nullptr;
  if (is_graphical(application) && !applications_.contains(application)) return nullptr;
  include_application(application);
  const Package& package = library_.package(application);
  return package.modules.contains(module) ? &package : nullptr;
}

void Linker::visit_pending() {
  while (!pending_modules_.empty()) {
    const std::string_view name = pending_modules_.back();
    pending_modules_.pop_back();
    const Package* package = find_package(name);
    // The launcher also serves as erlc, which is no reason to pack the compiler.
    if (package == nullptr || name == kLauncher) continue;
    const bytecode::ModuleImage image(package->modules.find(name)->second.image);
    for (const bytecode::Import& import : image.imports) {
      const std::string_view imported = image.atoms[import.module];
      if (!is_base(package->name) || !is_base(library_.application_of(imported))) follow_import(imported);
    }
    if (is_base(package->name)) continue;
    for (const std::string_view atom : image.atoms) follow_atom(atom);
  }
}

}  // namespace clause::pack
