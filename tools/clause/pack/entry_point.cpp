// tools/clause/pack/entry_point.cpp: finds main functions, and generates the module that calls the launcher.
#include "tools/clause/pack/entry_point.h"

#include <algorithm>

#include "bytecode/module_builder.h"
#include "tools/clause/pack/project_settings.h"
#include "tools/clause/pack/reach.h"
#include "tools/clause/pack/service.h"

extern "C" const uint8_t clause_launcher_begin[], clause_launcher_end[];

namespace clause::pack {

namespace {

using Names = std::vector<std::string>;

constexpr const char* kGeneratedMain = "clause_main";
constexpr std::string_view kElixirPrefix = "Elixir.";

bool exports(const Module& module, std::string_view name, uint32_t arity) {
  return find_export(bytecode::ModuleImage(module.image), name, arity).has_value();
}

void add_launcher_module(Package& package, Storage& storage) {
  package.modules[kLauncher] = {storage.keep(bytecode::lower_beam({clause_launcher_begin, clause_launcher_end}))};
}

// main(Arguments) -> clause_launcher:Function(Arguments, Atom...).
std::string add_launcher(Package& package, const char* function, const Names& atoms, Storage& storage) {
  using bytecode::Opcode, bytecode::Operand, bytecode::OperandKind;
  bytecode::ModuleBuilder module;
  module.append_atom(kGeneratedMain);
  bytecode::FunctionBody body;
  const auto emit = [&](Opcode opcode, std::initializer_list<Operand> operands) {
    body.instructions.push_back(
        {opcode, static_cast<uint32_t>(body.operands.size()), static_cast<uint32_t>(operands.size())});
    body.operands.insert(body.operands.end(), operands);
  };
  uint32_t arity = 1;
  for (const std::string& atom : atoms) {
    emit(Opcode::Move, {{OperandKind::atom, 0, module.atom(atom)}, {OperandKind::x, 0, arity++}});
  }
  emit(Opcode::TailCallImport, {{OperandKind::number, 0, module.import(kLauncher, function, arity)}});
  module.add_function(module.atom("main"), 1, bytecode::FunctionHead::kExported, body);
  package.modules[kGeneratedMain] = {storage.keep(module.finish())};
  add_launcher_module(package, storage);
  return kGeneratedMain;
}

// Gleam gives the package that it was asked to build a module for starting any of its main/0 functions.
const Package* gleam_root(const Program& program) {
  for (const Package& package : program.packages) {
    if (package.modules.contains(package.name + "@@main")) return &package;
  }
  return nullptr;
}

// A module named like its application, if it has main/1; else all with main/1 outside the dependencies.
Names candidates_in_packages(const Program& program) {
  Names namesakes;
  Names others;
  for (const Package& package : program.packages) {
    if (package.owner != Owner::user || program.depends_on(package.name)) continue;
    for (const auto& [name, module] : package.modules) {
      if (exports(module, "main", 1)) (name == package.name ? namesakes : others).push_back(name);
    }
  }
  return namesakes.empty() ? others : namesakes;
}

// Empty if no module has a main/1.
std::string find_main(const Program& program) {
  if (!program.declared_main.empty()) return program.declared_main;
  if (!program.project.main_module.empty()) return program.project.main_module;
  for (const std::string& name : program.named_modules) {
    if (exports(program.loose.modules.at(name), "main", 1)) return name;
  }
  if (const Package* root = gleam_root(program)) return root->name;
  const Names candidates = candidates_in_packages(program);
  if (candidates.size() == 1) return candidates[0];
  if (candidates.empty() && program.named_modules.size() == 1) return program.named_modules[0];
  if (candidates.empty()) return {};
  std::string list;
  for (const std::string& name : candidates) list.append(list.empty() ? "" : ", ").append(name);
  throw std::runtime_error("several modules export main/1 (" + list + "); choose one with --main");
}

// The user may write a module's name as its own language does: My.Tool, or my/tool.
std::string erlang_name(const Program& program, std::string name) {
  if (program.package_of(name) != nullptr) return name;
  if (name[0] >= 'A' && name[0] <= 'Z' && !name.starts_with(kElixirPrefix)) return std::string(kElixirPrefix) + name;
  std::ranges::replace(name, '/', '@');
  return name;
}

// A project without a main/1 starts its applications, and stays up.
void prepare_service(Program& program, Storage& storage) {
  Names own;
  for (const Package& package : program.packages) {
    const bool is_top = package.owner == Owner::user && !package.name.empty() && !program.depends_on(package.name);
    if (is_top) own.push_back(package.name);
  }
  const auto has_processes = [](const Package& package) { return !package.app.start_module.empty(); };
  if (std::ranges::none_of(program.packages, has_processes)) {
    throw std::runtime_error("no module exports main/1, and no application has a start module");
  }
  const Project& project = program.project;
  Service& service = program.service;
  service.applications = project.applications.empty() || project.applications[0] == "nil" ? own : project.applications;
  if (service.folder.empty()) {
    service.folder = "config";
    program.add_service_settings(project.root, project.config, project.vm_args);
  }
  std::string action =
      std::string(" -s clause_launcher serve ") + (project.tool == Project::Tool::mix ? kMixSettings : "nil");
  for (const std::string& name : service.applications) action += " \"" + name + '"';
  add_launcher_module(program.loose, storage);
  describe_start(program, action);
}

std::string prepare_main(Program& program, Library& library, std::string name, Storage& storage) {
  const Package* package = program.package_of(name);
  if (package == nullptr && !library.application_of(name).empty()) {
    package = &library.package(library.application_of(name));
  }
  if (package == nullptr || !package->modules.contains(name)) {
    throw std::runtime_error("there is no module " + name + " to start; name the one with main/1 with --main");
  }
  const Module& module = package->modules.find(name)->second;
  const bool starts_itself = name == program.declared_main;
  if (const Package* root = gleam_root(program); root != nullptr && !starts_itself && exports(module, "main", 0)) {
    program.properties["plain_arguments"] = "without_path";
    return add_launcher(program.loose, "gleam", {root->name + "@@main", name}, storage);
  }
  if (!exports(module, "main", 1)) throw std::runtime_error("the module " + name + " does not export main/1");
  const Project& project = program.project;
  const bool is_elixir = name == project.main_module ? !project.has_erlang_main : name.starts_with(kElixirPrefix);
  if (project.tool == Project::Tool::mix) {
    const std::string application = project.applications.size() == 1 ? project.applications[0] : package->name;
    return add_launcher(program.loose, is_elixir ? "elixir" : "erlang", {name, kMixSettings, application}, storage);
  }
  if (starts_itself || !name.starts_with(kElixirPrefix)) return name;
  return add_launcher(program.loose, "elixir", {name, "nil", package->name.empty() ? "nil" : package->name}, storage);
}

}  // namespace

std::string prepare_entry_point(Program& program, Library& library, const std::string& requested, Storage& storage) {
  if (requested.empty() && !program.elixir_script.empty()) {
    return add_launcher(program.loose, "elixir_script", {program.elixir_script}, storage);
  }
  if (requested.empty() && program.service.has_boot_script) {
    describe_start(program, "");
    return {};
  }
  const std::string name = requested.empty() ? find_main(program) : erlang_name(program, requested);
  if (name.empty()) {
    prepare_service(program, storage);
    return {};
  }
  std::string main = prepare_main(program, library, name, storage);
  // The main/1 of a release runs once that has booted.
  if (!program.service.folder.empty()) {
    add_launcher_module(program.loose, storage);
    describe_start(program, " -s clause_launcher run \"" + main + '"');
  }
  return main;
}

std::string prepare_library_entry_point(Package& package, const char* function, Storage& storage) {
  return add_launcher(package, function, {}, storage);
}

}  // namespace clause::pack
