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

// mix leaves these out of an escript or a release unless an .app file asks for them, though libraries call them.
bool is_elixir_tool(std::string_view application) {
  return application == "mix" || application == "iex" || application == "ex_unit";
}

bool is_tool(std::string_view application) {
  constexpr std::string_view kNames[] = {"common_test", "dialyzer", "diameter", "edoc", "eunit", "megaco", "snmp"};
  return is_elixir_tool(application) || std::ranges::count(kNames, application) != 0;
}

}  // namespace

bool is_graphical(std::string_view application) {
  constexpr std::string_view kNames[] = {"debugger", "et", "observer", "reltool", "wx"};
  return std::ranges::count(kNames, application) != 0;
}

Linker::Linker(const Program& program, Library& library, const Library& left_out)
    : program_(program), library_(library), left_out_(left_out) {
  for (const std::string_view name : kBaseApplications) {
    if (!include_application(name) && !left_out_.has_application(name) && name != "erts") {
      throw std::runtime_error("the installation of Erlang/OTP has no " + std::string(name) + " application");
    }
  }
}

bool Linker::need_application(std::string_view name) {
  const bool found = include_application(name);
  visit_pending();
  return found;
}

void Linker::need_whole_program(std::string_view main) {
  follow_import(main);
  for (const Package& package : program_.packages) {
    if (package.is_optional) continue;
    include_application(package.name);
    if (package.name.empty()) follow_modules_of(package);
  }
  follow_modules_of(program_.loose);
  for (const std::string& name : program_.named)
    follow_atom(name, program_.elixir_script.empty() ? Owner::dependency : Owner::user);
  visit_pending();
}

// Any of a program's modules may be called by a computed name, but only mix calls its tasks.
void Linker::follow_modules_of(const Package& package) {
  if (package.owner == Owner::language) return;
  for (const auto& [name, module] : package.modules) {
    if (!name.starts_with(kMixTaskPrefix)) follow_import(name);
  }
}

bool Linker::include_application(std::string_view name) {
  if (applications_.contains(name)) return true;
  if (const Package* own = program_.application(name)) {
    if (!own_applications_.emplace(name).second || is_base(name)) return true;
    include_dependencies(*own);
    follow_modules_of(*own);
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
  for (const std::string& word : package.app.settings) follow_atom(word, package.owner);
}

void Linker::follow_import(std::string_view module) {
  const auto [name, is_new] = seen_modules_.emplace(module);
  if (is_new) pending_modules_.push_back(*name);
}

void Linker::follow_atom(std::string_view atom, Owner user) {
  const auto is_open = [&](std::string_view name) {
    return needs(name) || ((user == Owner::user || !is_tool(name)) && may_add(name));
  };
  if (!is_graphical(atom) && is_open(atom)) include_application(atom);
  const std::string_view application = application_of(atom);
  const bool is_module = !application.empty() || program_.package_of(atom) != nullptr;
  if (is_module && !is_base(application) && is_open(application)) follow_import(atom);
}

// A release that loads all of its modules at boot can load no others.
bool Linker::may_add(std::string_view application) const {
  return !program_.service.is_embedded() || application.empty() || program_.application(application) != nullptr;
}

std::string_view Linker::application_of(std::string_view module) const {
  const Package* package = program_.package_of(module);
  return package != nullptr ? std::string_view(package->name) : library_.application_of(module);
}

// Null if nothing that may be packed has the module.
const Package* Linker::find_package(std::string_view module) {
  if (const Package* package = program_.package_of(module)) {
    include_application(package->name);
    return package;
  }
  const std::string_view application = library_.application_of(module);
  if (application.empty() || program_.application(application) != nullptr) return nullptr;
  if ((is_graphical(application) || !may_add(application)) && !applications_.contains(application)) return nullptr;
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
      const std::string_view application = application_of(imported);
      if (is_base(package->name) && is_base(application)) continue;
      if (package->owner == Owner::user || !is_elixir_tool(application) || needs(application)) follow_import(imported);
    }
    if (is_base(package->name)) continue;
    for (const std::string_view atom : image.atoms) follow_atom(atom, package->owner);
  }
}

}  // namespace clause::pack
