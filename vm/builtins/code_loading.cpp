// vm/builtins/code_loading.cpp: the builtins that load, replace and purge modules, under stdlib/code.
//
// Threads: any scheduler.
#include <functional>
#include <mutex>
#include <set>

#include "vm/code/archive_builtin.h"
#include "vm/code/module.h"
#include "vm/context/process_hooks.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/execution/frames.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/purging.h"

namespace clause {
namespace {

constexpr size_t kBytesLoweredPerReduction = 4;

// Owns a module until it is published.
class PreparedModule final : public Resource {
public:
  explicit PreparedModule(std::unique_ptr<Module> prepared)
      : has_on_load(prepared->image.on_load != bytecode::kNoFunction), module(std::move(prepared)) {}

  // Its on_load function may have run, and started processes.
  ~PreparedModule() override {
    if (module != nullptr) free_when_unused(std::move(module));
  }

  const bool has_on_load;
  std::mutex mutex;
  std::unique_ptr<Module> module;
};

struct Prepared {
  static bool accepts(Term term) { return resource_of<PreparedModule>(term) != nullptr; }
  explicit Prepared(Term term) : code(*resource_of<PreparedModule>(term)) {}
  PreparedModule& code;
};

Term accepted(Heap& heap, std::unique_ptr<Module> module) {
  const Term name = module->name();
  return heap.tuple("ok"_atom, name, make_resource(heap, new PreparedModule(std::move(module))));
}

Term refused(Heap& heap, std::string_view why) { return heap.tuple("error"_atom, string_from_utf8(heap, why)); }

Result load_if_simple(Context& /*context*/, Atom name) { return Term::boolean(load_directly(name) != nullptr); }

template <BeamOrigin Origin>
Result prepare(Context& context, Binary beam) {
  context.charge(beam.size() / kBytesLoweredPerReduction);
  try {
    return accepted(context.heap, prepare_beam(beam.bytes(), Origin));
  } catch (const bytecode::FormatError& error) {
    return refused(context.heap, error.what());
  }
}

Result prepare_packed(Context& context, Atom name) {
  try {
    std::unique_ptr<Module> module = prepare_packed_module(name);
    return module != nullptr ? Result(accepted(context.heap, std::move(module))) : badarg();
  } catch (const bytecode::FormatError& error) {
    return refused(context.heap, error.what());
  }
}

Result md5(Context& context, Binary beam) {
  context.charge(beam.size() / kBytesLoweredPerReduction);
  try {
    const std::vector<uint8_t> bytes = bytecode::lower_beam(beam.bytes());
    return make_binary(context.heap, bytecode::ModuleImage(bytes).md5);
  } catch (const bytecode::FormatError&) {
    return "undefined"_atom;
  }
}

// OTP 25's erl_features reads a chunk this way.
Result beamfile_chunk(Context& context, Term beam, Term name) {
  return context.tail_call("code"_atom, "get_chunk"_atom, {beam, name});
}

Result has_on_load(Context& /*context*/, Prepared prepared) { return Term::boolean(prepared.code.has_on_load); }

Result run_on_load(Context& context, Prepared prepared) {
  const std::lock_guard lock(prepared.code.mutex);
  Module* module = prepared.code.module.get();
  if (module == nullptr || !prepared.code.has_on_load) return badarg();
  module->bind_lambdas();
  const Function& function = module->functions[module->image.on_load];
  return function.arity == 0 ? context.tail_call(function, {}) : badarg();
}

// One version cannot be both current and old, so it is published at most once.
Result publish(Context& /*context*/, Prepared prepared) {
  const std::lock_guard lock(prepared.code.mutex);
  return Term::boolean(prepared.code.module != nullptr && publish_module(prepared.code.module));
}

Result publish_all(Context& /*context*/, ListElements list) {
  std::set<PreparedModule*> set;  // Its order is the order of locking.
  for (const Term prepared : list) {
    if (!Prepared::accepts(prepared)) return badarg();
    set.insert(&Prepared(prepared).code);
  }
  std::vector<std::unique_lock<std::mutex>> locks;
  std::vector<std::unique_ptr<Module>*> modules;
  for (PreparedModule* code : set) {
    locks.emplace_back(code->mutex);
    if (code->module == nullptr) return Term::boolean(false);
    modules.push_back(&code->module);
  }
  return Term::boolean(publish_modules(modules));
}

bool holds_module(Prepared prepared) {
  const std::lock_guard lock(prepared.code.mutex);
  return prepared.code.module != nullptr;
}

Result name_of(Context& /*context*/, Prepared prepared) {
  const std::lock_guard lock(prepared.code.mutex);
  return prepared.code.module != nullptr ? prepared.code.module->name() : badarg();
}

Result prepare_loading(Context& context, Atom name, Term beam) {
  if (!Binary::accepts(beam)) return badarg();
  return context.tail_call("clause_code"_atom, "prepare_loading"_atom, {name, beam});
}

Result finish_loading(Context& context, ListElements list) {
  for (const Term prepared : list) {
    if (!Prepared::accepts(prepared) || !holds_module(Prepared(prepared))) return badarg();
  }
  return context.tail_call("clause_code"_atom, "finish_loading"_atom, {list.term()});
}

Result make_old(Context& /*context*/, Atom name) { return Term::boolean(delete_module(name)); }

Result check_old_code(Context& /*context*/, Atom name) { return Term::boolean(old_module(name) != nullptr); }

Result forget_old(Context& context, Atom name) {
  std::unique_ptr<Module> module = purge_module(name);
  if (module == nullptr) return Term::boolean(false);
  NativeBinding* library = module->native_binding.get();
  if (library != nullptr) library->unbind([caller = context.id] { reply_to(caller, Term::boolean(true)); });
  free_when_unused(std::move(module));
  return library != nullptr ? await_reply(context) : Term::boolean(true);
}

bool is_in_old_code(Context& context, Term name) {
  const Module* module = old_module(name);
  return module != nullptr && is_running_module(context, *module);
}

Result runs_old_code(Context& context, PidOfThisNode pid, Atom name) {
  if (old_module(name) == nullptr) return Term::boolean(false);
  if (pid.same_word(context.id)) return Term::boolean(is_in_old_code(context, name));
  run_on_process(pid, [name, caller = context.id](Context* target) {
    reply_to(caller, Term::boolean(target != nullptr && is_in_old_code(*target, name)));
  });
  return await_reply(context);
}

Result find_processes(Context& context, std::function<bool(Context&)> is_wanted) {
  struct Search {
    std::mutex mutex;
    std::vector<Term> found;
  };
  const auto search = std::make_shared<Search>();
  run_on_every_process(
      [search, is_wanted = std::move(is_wanted)](Context& target) {
        if (!is_wanted(target)) return;
        const std::lock_guard lock(search->mutex);
        search->found.push_back(target.id);
      },
      [search, caller = context.id] {
        Heap scratch;
        reply_to(caller, scratch.list_of(search->found));
      });
  return await_reply(context);
}

Result processes_in_old_code(Context& context, Atom name) {
  if (old_module(name) == nullptr) return Term::nil();
  return find_processes(context, [name](Context& target) { return is_in_old_code(target, name); });
}

// For a module whose on_load function has failed. Gives the processes that are still running it.
Result discard(Context& context, Prepared prepared) {
  const std::lock_guard lock(prepared.code.mutex);
  if (prepared.code.module == nullptr) return badarg();
  withdraw_funs(*prepared.code.module);
  const std::shared_ptr<Module> module(prepared.code.module.release(),
                                       [](Module* unused) { free_when_unused(std::unique_ptr<Module>(unused)); });
  return find_processes(context, [module](Context& target) { return is_running_module(target, *module); });
}

Result origin(Context& context, Atom name) {
  const bytecode::Archive& archive = program().home_of(atom_text(name));
  const bool is_own = own_library().has_module(atom_text(name));
  if (!is_own && !archive.has_module(atom_text(name))) return "none"_atom;
  const auto application = archive.application_of(atom_text(name));
  return context.heap.tuple(is_own ? "own"_atom : "program"_atom,
                            application ? string_from_utf8(context.heap, application->folder) : Term::nil());
}

Result packed_modules(Context& context) {
  ListBuilder names(context.heap);
  for (const bytecode::Archive* archive : {&own_library(), program().archive, program().script}) {
    if (archive == nullptr) continue;
    for (const std::string_view name : archive->module_names()) names.push(string_from_utf8(context.heap, name));
  }
  return names.finish();
}

Result packed_beam(Context& context, Atom name) {
  const auto beam = program().home_of(atom_text(name)).find_beam(atom_text(name));
  return beam ? make_binary(context.heap, *beam) : "none"_atom;
}

Result applications(Context& context) {
  ListBuilder list(context.heap);
  for (const bytecode::Archive* archive : program().archives()) {
    for (const bytecode::Application& application : archive->applications()) {
      list.push(context.heap.tuple(intern(application.name), string_from_utf8(context.heap, application.folder)));
    }
  }
  return list.finish();
}

Result loaded_bytes(Context& /*context*/) {
  size_t bytes = 0;
  for (const Module* module : current_modules()) {
    bytes += sizeof(Module) + module->atoms.size() * sizeof(Term) + module->functions.size() * sizeof(Function);
    for (const bytecode::FunctionHead& function : module->image.functions) bytes += function.code.size();
  }
  return Term::small(static_cast<int64_t>(bytes));
}

constexpr Builtin kBuiltins[] = {
    builtin<load_if_simple>("clause_code", "load_directly"),
    builtin<prepare<BeamOrigin::binary>>("clause_code", "prepare"),
    builtin<prepare<BeamOrigin::file>>("clause_code", "prepare_file"),
    builtin<prepare_packed>("clause_code", "prepare_packed"),
    builtin<md5>("clause_code", "md5"),
    builtin<has_on_load>("clause_code", "has_on_load"),
    builtin<run_on_load>("clause_code", "run_on_load"),
    builtin<publish>("clause_code", "publish"),
    builtin<publish_all>("clause_code", "publish_all"),
    builtin<name_of>("clause_code", "name_of"),
    builtin<discard>("clause_code", "discard"),
    builtin<make_old>("clause_code", "delete"),
    builtin<forget_old>("clause_code", "forget_old"),
    builtin<runs_old_code>("clause_code", "runs_old_code"),
    builtin<processes_in_old_code>("clause_code", "processes_in_old_code"),
    archive_builtin<origin>("clause_code", "origin"),
    archive_builtin<packed_modules>("clause_code", "packed_modules"),
    archive_builtin<packed_beam>("clause_code", "packed_beam"),
    archive_builtin<applications>("clause_code", "applications"),
    builtin<loaded_bytes>("clause_code", "loaded_bytes"),
    builtin<beamfile_chunk>("erts_internal", "beamfile_chunk"),
    builtin<prepare_loading>("erlang", "prepare_loading"),
    builtin<finish_loading>("erlang", "finish_loading"),
    builtin<has_on_load>("erlang", "has_prepared_code_on_load"),
    builtin<check_old_code>("erlang", "check_old_code"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
