// vm/nif/calls.cpp: the steps of a NIF's call.
//
// A call that goes on later, after a dirty thread has run it or because it has rescheduled itself, leaves a pending
// call to the same function with the same arguments. So the process shows that function, and counts as running its
// module. Process::is_in_nif tells the second entry from a first.
//
// A dirty call works on a copy of its arguments. Meanwhile its process only waits, and so can be inspected, collected
// or killed like any other. As on OTP, the resources of a killed process stay until the call has ended.
// Threads: a DirtyCall belongs to its thread from submit() until the reply, and to the process before and after.
#include "vm/nif/calls.h"

#include <mutex>
#include <optional>

#include "vm/collector/collector.h"
#include "vm/context/builtin.h"
#include "vm/context/machine.h"
#include "vm/context/trace_hooks.h"
#include "vm/memory/parcel.h"
#include "vm/memory/shared_parts.h"
#include "vm/nif/account.h"
#include "vm/nif/crash_report.h"
#include "vm/nif/dirty_threads.h"
#include "vm/nif/library.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/scheduler/seeded.h"

namespace clause::nif {
namespace {

Term copy_with_sharing(Heap& heap, Term term) {
  SharedParts parts(term);
  return copy_term(heap, term, parts);
}

Term invoke(ErlNifEnv& environment, Body body, std::span<const Term> arguments) {
  prepare_thread_for_crash_reports();
  environment.library->begin_call();
  const ERL_NIF_TERM* const words = words_of(environment.heap, arguments);
  const ForeignCall call(environment);
  const Term result = term_of(body(&environment, static_cast<int>(arguments.size()), words));
  environment.library->end_call();
  return result;
}

class DirtyCall {
public:
  DirtyCall(Process& process, const Nif& nif, Library& library, const NextStep& step)
      : body_(step.body),
        arguments_(copy_with_sharing(heap_, step.arguments)),
        caller_(caller_of(process, nif)),
        environment_{heap_, &library, process.id, nullptr, &account_of(process)} {
    library.retain();
    environment_.account->retain();
  }
  DirtyCall(const DirtyCall&) = delete;
  DirtyCall& operator=(const DirtyCall&) = delete;
  ~DirtyCall() { environment_.account->release(); }

  void run() {
    if (is_alive(environment_.pid)) {
      const DescribedCall described(caller_);
      trace_scheduling("in"_atom);
      result_ = invoke(environment_, body_, Tuple(arguments_).elements());
      trace_scheduling("out"_atom);
    }
    drop_library();
    reply_to(environment_.pid, Term::nil());
  }

  void drop_library() { std::exchange(environment_.library, nullptr)->release(); }

  // Gives the result, and leaves an exception or a next step in the other environment.
  Term copy_outcome_to(ErlNifEnv& other) {
    if (!environment_.exception.is_none()) {
      other.exception = copy_with_sharing(other.heap, environment_.exception);
    } else if (environment_.next.body != nullptr) {
      other.next = environment_.next;
      other.next.arguments = copy_with_sharing(other.heap, environment_.next.arguments);
    } else {
      return copy_with_sharing(other.heap, result_);
    }
    return Term::none();
  }

  Heap heap_of_dead_caller;

private:
  // The process reports the event itself, so that it follows those of the time slice that made the call.
  void trace_scheduling(Term tag) const {
    if (!trace::watches(environment_.pid)) return;
    run_on_process(environment_.pid, [tag](Context* caller) {
      if (caller != nullptr) trace::scheduled_on_dirty_thread(*caller, tag);
    });
  }

  Heap heap_;
  const Body body_;
  const Term arguments_;
  const CallNames caller_;
  ErlNifEnv environment_;
  Term result_ = Term::none();
};

// What a process does when it enters its NIF again.
struct Unfinished final : Attachment {
  void visit_roots(RootVisitor& visitor) override { visitor.visit({&step.arguments, 1}); }
  void process_exited(Context& context, Term /*reason*/) override {
    if (dirty_call != nullptr) Process::of(context).rare->heir = {dirty_call, &dirty_call->heap_of_dead_caller};
  }

  NextStep step;
  std::shared_ptr<DirtyCall> dirty_call;
};

Unfinished& unfinished_of(Process& process) {
  static const char key = 0;
  std::unique_ptr<Attachment>& slot = attachment(process, &key);
  if (slot == nullptr) slot = std::make_unique<Unfinished>();
  return static_cast<Unfinished&>(*slot);
}

// The trace starts with the NIF's own frame, which shows these arguments.
Result raise_error(Process& process, Term reason, std::span<const Term> arguments) {
  process.machine->exception = {.exception_class = "error"_atom,
                                .reason = reason,
                                .arguments = process.heap.list_of(arguments),
                                .shows_builtin = false};
  return Result::action(Result::Action::raise);
}

Result start_dirty(Process& process, const Nif& nif, Library& library, const NextStep& step,
                   std::span<const Term> arguments) {
  const auto call = std::make_shared<DirtyCall>(process, nif, library, step);
  OutsideCall outside;
  if (!run_dirty(step.flags, [call, token = outside.take_token()] { call->run(); })) {
    call->drop_library();
    return raise_error(process, "system_limit"_atom, arguments);
  }
  unfinished_of(process).dirty_call = call;
  process.is_in_nif = true;
  process.awaiting.store(Awaiting::reply, std::memory_order_relaxed);
  return process.pause_then_call(nif.function, arguments);
}

// For a step that gave no plain result.
[[gnu::noinline]] Result go_on(const ErlNifEnv& environment, std::span<const Term> arguments) {
  Process& process = *environment.process;
  const NextStep& next = environment.next;
  process.machine->foreign.withdraw();  // it may hold this outcome, and the next call may be a second entry
  if (!environment.exception.is_none()) return raise_error(process, environment.exception, arguments);
  if (next.body == nullptr) return raise_error(process, "badarg"_atom, arguments);
  if (next.flags != 0) return start_dirty(process, *nif_of(environment), *environment.library, next, arguments);
  unfinished_of(process).step = next;
  process.is_in_nif = true;
  return process.tail_call(nif_of(environment)->function, arguments);
}

Term resume(ErlNifEnv& environment) {
  Process& process = *environment.process;
  Unfinished& unfinished = unfinished_of(process);
  process.is_in_nif = false;
  if (const std::shared_ptr<DirtyCall> call = std::move(unfinished.dirty_call)) {
    take_reply(process);
    return call->copy_outcome_to(environment);
  }
  const NextStep step = std::exchange(unfinished.step, {});
  return invoke(environment, step.body, Tuple(step.arguments).elements());
}

const Nif& nif_in(const Term* nif_and_arguments) { return *nif_and_arguments[0].as_pointer<const Nif>(); }

std::span<const Term> arguments_in(const Term* nif_and_arguments) {
  return {nif_and_arguments + 1, nif_in(nif_and_arguments).function.arity};
}

bool is_plain_result(const ErlNifEnv& environment, Term result) {
  return !result.is_none() && environment.exception.is_none();
}

[[gnu::noinline]] Result call(Context& context, const Term* nif_and_arguments) {
  Process& process = Process::of(context);
  const Nif& nif = nif_in(nif_and_arguments);
  Library* library = nif.library.load(std::memory_order_acquire);
  if (library == nullptr) {
    process.kill("killed"_atom);  // as the purge would have, had the process entered the old code a moment sooner
    return Context::stop();
  }
  const std::span<const Term> arguments = arguments_in(nif_and_arguments);
  ErlNifEnv environment{process.heap, library, process.id, &process};
  environment.function = &nif;
  Term result = Term::none();
  if (process.is_in_nif) {
    result = resume(environment);
  } else if (nif.flags != 0) {
    environment.next = {nif.body, nif.flags, process.heap.tuple_of(arguments)};
  } else {
    result = invoke(environment, nif.body, arguments);
  }
  return is_plain_result(environment, result) ? result : go_on(environment, arguments);
}

// Setting up an environment would be a third of a short call, so one serves for the rest of the time slice.
constinit thread_local std::optional<ErlNifEnv> prepared_environment;

void prepare_environment(Context& context, Library& library) {
  prepare_thread_for_crash_reports();
  ErlNifEnv& environment = prepared_environment.emplace(context.heap, &library, context.id, &Process::of(context));
  ForeignCall::follow(environment);
  context.machine->foreign = {.library = &library, .state = &environment};
}

// The result is as the library has given it.
Result finish_prepared_call(Context& context, Term word) {
  const Term result = term_of(word.bits());
  if (is_plain_result(*prepared_environment, result)) {
    prepared_environment->function = nullptr;
    return result;
  }
  const ErlNifEnv outcome = *prepared_environment;
  prepared_environment->function = nullptr;
  return go_on(outcome, arguments_in(context.machine->x));
}

// Most calls need nothing but their body to be run. Once the environment is prepared, native code does so itself.
Result call_plainly(Context& context, const Term* nif_and_arguments) {
  const Nif& nif = nif_in(nif_and_arguments);
  Library* library = nif.library.load(std::memory_order_acquire);
  if (context.machine->foreign.library != library) [[unlikely]] {
    if (library == nullptr || Process::of(context).is_in_nif) return call(context, nif_and_arguments);
    prepare_environment(context, *library);
  }
  const std::span<const Term> arguments = arguments_in(nif_and_arguments);
  const ERL_NIF_TERM* const words = words_of(context.heap, arguments);
  prepared_environment->function = &nif;
  const ERL_NIF_TERM word = nif.body(&*prepared_environment, static_cast<int>(arguments.size()), words);
  return finish_prepared_call(context, Term::from_bits(word));
}

constexpr Builtin kPlainCall{"clause_nif", "call", 1, call_plainly, Effects::foreign};
constexpr Builtin kAnyCall{"clause_nif", "call", 1, call};

}  // namespace

Nif::Nif(const Function& its_function, Body its_body, int its_flags, const std::atomic<Library*>& its_library)
    : ForeignFunction{reinterpret_cast<const void*>(its_body), &its_library, finish_prepared_call},
      function(its_function),
      body(its_body),
      flags(its_flags),
      library(its_library) {}

const Export& builtin_for(const Nif& nif) {
  const uint32_t arity = nif.function.arity;
  const bool is_plain = nif.flags == 0 && !nif.library.load()->delays_halt;
  const Builtin& row = is_plain ? kPlainCall : kAnyCall;
  static constinit std::mutex mutex;
  static constinit std::array<Export*, 256> by_arity[2]{};
  const std::lock_guard lock(mutex);
  Export*& builtin = by_arity[is_plain ? 1 : 0].at(arity);
  if (builtin == nullptr) {
    builtin = new Export(intern(row.module), intern(row.name), arity + 1);
    builtin->builtin = &row;
  }
  return *builtin;
}

extern "C" {

ERL_NIF_TERM enif_schedule_nif(ErlNifEnv* env, const char* name, int flags, Body body, int count,
                               const ERL_NIF_TERM arguments[]) {
  if (!is_valid_flags(flags) || count < 0 || std::strlen(name) > kMaxAtomCharacters) return raise_badarg_in(env);
  env->next = {body, flags, tuple_of_words(env->heap, {arguments, static_cast<size_t>(count)})};
  return word_of(Term::none());
}

int enif_consume_timeslice(ErlNifEnv* env, int percent) {
  if (env->process == nullptr) return 0;
  Process& process = *env->process;
  // However much a library claims, a time slice counts for no more than its length.
  const int64_t used = process.machine->first_reductions - process.reductions;
  const int64_t claimed = kTimeSlice * std::clamp(percent, 1, 100) / 100;
  process.charge(static_cast<size_t>(std::clamp<int64_t>(kTimeSlice - used, 0, claimed)));
  return process.reductions <= 0;
}

ERL_NIF_TERM enif_make_badarg(ErlNifEnv* env) { return raise_badarg_in(env); }

ERL_NIF_TERM enif_raise_exception(ErlNifEnv* env, ERL_NIF_TERM reason) { return raise_in(env, term_of(reason)); }

int enif_has_pending_exception(ErlNifEnv* env, ERL_NIF_TERM* reason) {
  return reason != nullptr ? give(env->exception, reason) : !env->exception.is_none();
}

int enif_is_exception(ErlNifEnv* env, ERL_NIF_TERM term) {
  return term_of(term).is_none() && !env->exception.is_none();
}

}  // extern "C"

}  // namespace clause::nif
