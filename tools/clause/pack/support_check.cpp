// tools/clause/pack/support_check.cpp: compares a program's imports with the VM's builtins and its own modules.
#include "tools/clause/pack/support_check.h"

#include <algorithm>
#include <set>

#include "bytecode/module_image.h"
#include "stdlib/embedded.h"
#include "vm/exec/builtin.h"

namespace clause::pack {

namespace {

using bytecode::ModuleImage;

std::string function_name(std::string_view module, std::string_view function, uint32_t arity) {
  return std::string(module).append(":").append(function).append("/").append(std::to_string(arity));
}

bool is_import_of(const ModuleImage& image, const bytecode::Import& import, std::string_view erlang_function) {
  return image.atoms[import.module] == "erlang" && image.atoms[import.function] == erlang_function;
}

bool loads_nif(const ModuleImage& image) {
  return std::ranges::any_of(image.imports,
                             [&](const bytecode::Import& import) { return is_import_of(image, import, "load_nif"); });
}

enum class Definition : uint8_t { absent, placeholder, present };

// OTP's modules hold a call of nif_error in the place of each function that its runtime provides.
Definition definition_in(const ModuleImage& image, std::string_view name, uint32_t arity) {
  for (uint32_t i = 0; i < image.functions.size(); ++i) {
    const bytecode::FunctionHead& head = image.functions[i];
    if (!head.exported || head.arity != arity || image.atoms[head.name] != name) continue;
    const bytecode::FunctionBody body = image.decode_function(i);
    for (const bytecode::Instruction& instruction : body.instructions) {
      if (instruction.opcode != bytecode::Opcode::CallImport &&
          instruction.opcode != bytecode::Opcode::TailCallImport) {
        continue;
      }
      const bytecode::Import& import = image.imports[body.operands_of(instruction)[0].value];
      if (is_import_of(image, import, "nif_error")) return Definition::placeholder;
    }
    return Definition::present;
  }
  return Definition::absent;
}

class SupportCheck {
public:
  SupportCheck(const Program& program, Library& library, const Library& left_out)
      : program_(program), library_(library), left_out_(left_out) {
    for (const BuiltinTable* table = BuiltinTable::first; table != nullptr; table = table->next) {
      for (const Builtin& row : table->rows) builtins_.insert(function_name(row.module, row.name, row.arity));
    }
  }

  void check(const std::string& name, Bytes bytes) {
    if (replacements_.has_module(name)) return;
    const ModuleImage image(bytes);
    if (loads_nif(image)) return warn(name + " loads a NIF, which Clause cannot do");
    std::string missing;
    std::string unpacked;
    for (const bytecode::Import& import : image.imports) {
      const std::string_view module = image.atoms[import.module];
      const std::string_view function = image.atoms[import.function];
      const auto add_to = [&](std::string& list) {
        list.append(list.empty() ? "" : ", ").append(function_name(module, function, import.arity));
      };
      if (is_missing(module, function, import.arity)) add_to(missing);
      if (is_left_out(module, function, import.arity)) add_to(unpacked);
    }
    if (!missing.empty()) warn(name + " calls " + missing + ", which Clause lacks");
    if (!unpacked.empty()) warn(name + " calls " + unpacked + ", which --no-otp leaves out");
  }

private:
  // Null if the library has no such module.
  const ModuleImage* original(std::string_view module) {
    const std::string_view application = library_.application_of(module);
    if (application.empty() || program_.package_of(module) != nullptr) return nullptr;
    const auto& modules = library_.package(application).modules;
    const auto found = modules.find(module);
    return found == modules.end() ? nullptr : &open(found->second.image);
  }

  const ModuleImage& open(Bytes bytes) { return images_.try_emplace(bytes.data(), bytes).first->second; }

  // Whether the module loads a NIF, or is the public face of one that does, as socket is of prim_socket.
  bool rests_on_nif(const ModuleImage& image) {
    const std::string helper = "prim_" + std::string(image.atoms[0]);
    const ModuleImage* primitive = replacements_.has_module(helper) ? nullptr : original(helper);
    return loads_nif(image) || (primitive != nullptr && loads_nif(*primitive));
  }

  // A function that OTP lacks too is the program's own business.
  bool is_missing(std::string_view module, std::string_view function, uint32_t arity) {
    const ModuleImage* image = original(module);
    if (image == nullptr || builtins_.contains(function_name(module, function, arity))) return false;
    const Definition in_otp = definition_in(*image, function, arity);
    if (in_otp == Definition::absent) return false;
    if (!replacements_.has_module(module)) return in_otp == Definition::placeholder || rests_on_nif(*image);
    return definition_in(open(*replacements_.find_module(module)), function, arity) != Definition::present;
  }

  bool is_left_out(std::string_view module, std::string_view function, uint32_t arity) const {
    if (left_out_.application_of(module).empty() || !library_.application_of(module).empty()) return false;
    return program_.package_of(module) == nullptr && !replacements_.has_module(module) &&
           !builtins_.contains(function_name(module, function, arity));
  }

  const Program& program_;
  Library& library_;
  const Library& left_out_;
  const bytecode::Archive replacements_{embedded_library()};
  std::set<std::string> builtins_;
  std::map<const uint8_t*, ModuleImage> images_;
};

// An escript of mix holds Elixir's own applications.
bool is_part_of_elixir(const Package& package) {
  constexpr std::string_view kNames[] = {"eex", "elixir", "ex_unit", "iex", "logger", "mix"};
  return std::ranges::count(kNames, package.name) != 0;
}

}  // namespace

void warn_of_missing_support(const std::vector<std::string>& modules, const Program& program, Library& library,
                             const Library& left_out) {
  SupportCheck support(program, library, left_out);
  for (const std::string& name : modules) {
    const Package* package = program.package_of(name);
    if (package != nullptr && !is_part_of_elixir(*package)) support.check(name, package->modules.at(name).image);
  }
}

}  // namespace clause::pack
