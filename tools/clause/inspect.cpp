// tools/clause/inspect.cpp: prints a summary, lists or code.
#include "tools/clause/inspect.h"

#include <cstdio>
#include <map>

#include "bytecode/archive.h"
#include "bytecode/beam/beam_file.h"
#include "bytecode/disassembler.h"
#include "ports/mapped_file.h"
#include "vm/code/constant_check.h"

namespace clause::inspect {

namespace {

using bytecode::Archive;
using bytecode::ModuleImage;

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_line(std::string_view text) {
  print(text);
  print("\n");
}

void print_summary(const Archive& archive) {
  std::map<std::string_view, size_t> module_counts;
  std::string loose_modules;
  for (const std::string_view module : archive.module_names()) {
    if (const auto application = archive.application_of(module)) {
      ++module_counts[application->name];
    } else {
      loose_modules.append(" ").append(module);
    }
  }
  for (const std::string_view name : archive.names(bytecode::Section::properties)) {
    print_line(std::string(name).append(": ").append(archive.property(name)));
  }
  if (!loose_modules.empty()) print_line("modules:" + loose_modules);
  for (const auto& [name, folder] : archive.applications()) {
    print_line("application " + std::string(name) + ": " + std::to_string(module_counts[name]) + " modules, in " +
               std::string(folder));
  }
}

void verify_everything(const Archive& archive) {
  size_t function_count = 0;
  const auto modules = archive.module_names();
  for (const std::string_view name : modules) {
    const ModuleImage module(*archive.find_module(name));
    for (uint32_t i = 0; i < module.functions.size(); ++i, ++function_count) module.decode_function(i);
    check_constants(module);
    archive.find_beam(name);
  }
  for (const std::string_view path : archive.names(bytecode::Section::files)) archive.find_file(path);
  for (const std::string_view name : archive.names(bytecode::Section::properties)) archive.property(name);
  archive.applications();
  print_line("sound: " + std::to_string(modules.size()) + " modules, " + std::to_string(function_count) + " functions");
}

std::string_view module_of(std::string_view target) { return target.substr(0, target.find(':')); }

void print_target(const ModuleImage& module, std::string_view target) {
  if (target == module.atoms[0]) return print(bytecode::disassemble_module(module));
  bool found = false;
  for (uint32_t i = 0; i < module.functions.size(); ++i) {
    const std::string name = std::string(module.atoms[0]).append(":").append(module.atoms[module.functions[i].name]);
    if (target != name && target != name + '/' + std::to_string(module.functions[i].arity)) continue;
    print(bytecode::disassemble_function(module, i));
    found = true;
  }
  if (!found) throw bytecode::FormatError("there is no " + std::string(target));
}

void inspect_beam(bytecode::Bytes beam, const Options& options) {
  const std::vector<uint8_t> image = lower_and_check(beam);
  const ModuleImage module(image);
  if (options.targets.empty()) print(bytecode::disassemble_module(module));
  for (const std::string& target : options.targets) print_target(module, target);
}

void inspect_archive(const Archive& archive, const Options& options) {
  if (options.verify) verify_everything(archive);
  if (options.list_modules) {
    for (const std::string_view name : archive.module_names()) print_line(name);
  }
  if (options.list_files) {
    for (const std::string_view path : archive.names(bytecode::Section::files)) print_line(path);
  }
  for (const std::string& target : options.targets) {
    const auto image = archive.find_module(module_of(target));
    if (!image) throw bytecode::FormatError("there is no module " + std::string(module_of(target)));
    print_target(ModuleImage(*image), target);
  }
  if (options.targets.empty() && !options.verify && !options.list_modules && !options.list_files)
    print_summary(archive);
}

}  // namespace

void inspect(const Options& options) {
  const ports::MappedFile file(options.file);
  try {
    const bool is_named_beam = options.file.ends_with(".beam") && !Archive::has_signature(file.bytes());
    if (is_named_beam || bytecode::BeamFile::has_signature(file.bytes())) return inspect_beam(file.bytes(), options);
    inspect_archive(Archive(Archive::attached_to(file.bytes()).value_or(file.bytes())), options);
  } catch (const bytecode::FormatError& error) {
    throw std::runtime_error(options.file + ": " + error.what());
  }
}

}  // namespace clause::inspect
