// tools/clause/pack/reach.cpp: a work list of functions.
#include "tools/clause/pack/reach.h"

#include <algorithm>
#include <utility>

#include "bytecode/external_term.h"
#include "bytecode/instruction_info.h"
#include "bytecode/module_image.h"
#include "tools/clause/pack/entry_point.h"

namespace clause::pack {

namespace {

using bytecode::ModuleImage, bytecode::OperandKind, bytecode::Role;

class Reach {
public:
  explicit Reach(const Program& program) : program_(program) {}

  void reach_exports(std::string_view name) {
    Code* code = open(name);
    if (code == nullptr || std::exchange(code->is_named, true)) return;
    for (uint32_t i = 0; i < code->image.functions.size(); ++i) {
      const bytecode::FunctionHead& head = code->image.functions[i];
      if (head.is_exported() && !code->image.atoms[head.name].starts_with("MACRO-")) reach(*code, i);
    }
  }

  Calls finish() {
    while (!pending_.empty()) {
      const auto [code, function] = pending_.back();
      pending_.pop_back();
      visit(*code, function);
    }
    return std::move(calls_);
  }

private:
  struct Code {
    explicit Code(Bytes bytes) : image(bytes), reached(image.functions.size()) {}

    ModuleImage image;
    std::vector<bool> reached;
    bool is_named = false;
  };

  // Null unless the module is the program's own.
  Code* open(std::string_view name) {
    const auto [entry, is_new] = modules_.try_emplace(std::string(name));
    if (is_new) {
      const Package* package = program_.package_of(name);
      if (package == nullptr || package->owner == Owner::language || name == kLauncher) return nullptr;
      Code& code = entry->second.emplace(package->modules.find(name)->second.image);
      if (code.image.on_load != bytecode::kNoFunction) reach(code, code.image.on_load);
    }
    return entry->second ? &*entry->second : nullptr;
  }

  void reach(Code& code, uint32_t function) {
    if (code.reached[function]) return;
    code.reached[function] = true;
    pending_.emplace_back(&code, function);
  }

  void follow(const ModuleImage& caller, const bytecode::Import& import) {
    const Call call{caller.atoms[import.module], caller.atoms[import.function], import.arity};
    Code* code = open(call.module);
    if (code == nullptr) {
      calls_[caller.atoms[0]].insert(call);
    } else if (const auto function = find_export(code->image, call.function, call.arity)) {
      reach(*code, *function);
    }
  }

  // A literal may hold the name of a module, or a fun such as `fun code:get_doc/1`.
  void scan_literal(const ModuleImage& image, Bytes literal) {
    using Kind = bytecode::TermToken::Kind;
    bytecode::TermScanner scanner(literal);
    const auto next_atom = [&] {
      return std::ranges::find(image.atoms, bytecode::as_text(scanner.next()->bytes)) - image.atoms.begin();
    };
    while (const auto token = scanner.next()) {
      if (token->kind == Kind::atom) reach_exports(bytecode::as_text(token->bytes));
      if (token->kind != Kind::fun) continue;
      const bytecode::Import import{static_cast<uint32_t>(next_atom()), static_cast<uint32_t>(next_atom()),
                                    static_cast<uint32_t>(scanner.next()->number)};
      if (std::max(import.module, import.function) < image.atoms.size()) follow(image, import);
    }
  }

  void visit(Code& code, uint32_t function) {
    const ModuleImage& image = code.image;
    const bytecode::FunctionBody body = image.decode_function(function);
    calls_.try_emplace(image.atoms[0]);
    for (const bytecode::Instruction& instruction : body.instructions) {
      size_t position = 0;
      for (const bytecode::Operand& operand : body.operands_of(instruction)) {
        const Role role = bytecode::info_of(instruction.opcode).role_of(position++);
        const auto index = static_cast<uint32_t>(operand.value);
        if (role == Role::Function) reach(code, index);
        if (role == Role::Lambda) reach(code, image.lambdas[index].function);
        if (role == Role::Import) follow(image, image.imports[index]);
        if (operand.kind == OperandKind::atom) reach_exports(image.atoms[index]);
        if (operand.kind == OperandKind::literal) scan_literal(image, image.literals[index]);
      }
    }
  }

  const Program& program_;
  std::map<std::string, std::optional<Code>> modules_;
  std::vector<std::pair<Code*, uint32_t>> pending_;
  Calls calls_;
};

}  // namespace

std::optional<uint32_t> find_export(const ModuleImage& image, std::string_view name, uint32_t arity) {
  for (uint32_t i = 0; i < image.functions.size(); ++i) {
    const bytecode::FunctionHead& head = image.functions[i];
    if (head.is_exported() && head.arity == arity && image.atoms[head.name] == name) return i;
  }
  return {};
}

Calls calls_reached(const Program& program, const std::vector<std::string>& first_modules) {
  Reach reach(program);
  for (const std::string& name : first_modules) reach.reach_exports(name);
  for (const std::string& name : program.named) reach.reach_exports(name);
  return reach.finish();
}

}  // namespace clause::pack
