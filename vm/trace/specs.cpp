// vm/trace/specs.cpp: runs a specification with the matcher of vm/ets, and defines its actions.
//
// Threads: as specs.h says. The lock makes one match at a time, so its state can be global.
#include "vm/trace/specs.h"

#include <algorithm>
#include <cstdio>

#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/ets/match_spec.h"
#include "vm/execution/stacktrace.h"
#include "vm/process/names.h"
#include "vm/term/shorthands.h"
#include "vm/trace/tokens.h"

namespace clause::trace {
namespace {

constinit Match match;
// Null in match_spec_test/3, whose actions change nothing.
constinit Session* matching_session = nullptr;

constexpr Term kTrue = Term::boolean(true);

Result set_message(Context& /*context*/, Term message) {
  match.message = message;
  return kTrue;
}

Result return_trace(Context& /*context*/) {
  match.traces_return = true;
  return kTrue;
}

Result exception_trace(Context& context) {
  match.traces_exception = true;
  return return_trace(context);
}

Result stacktrace_to(Context& context, Natural depth) {
  return current_stacktrace(context, context.heap, std::min<size_t>(depth.value, backtrace_depth));
}

Result stacktrace(Context& context) { return current_stacktrace(context, context.heap, backtrace_depth); }

Result process_dump(Context& context) {
  std::string text;
  for (const Term entry : ListElements(stacktrace(context).value())) text += format_term(entry) + '\n';
  return make_binary(context.heap, text);
}

Result caller(Context& context) { return current_function(context, context.heap, "undefined"_atom); }

Result caller_line(Context& context) {
  const Term stack = current_stacktrace(context, context.heap, 1);
  if (stack.is_nil()) return "undefined"_atom;
  const Tuple entry(stack.head());
  Term place = "undefined"_atom;
  if (entry[3].is_cons()) place = context.heap.tuple(Tuple(entry[3].head())[1], Tuple(entry[3].tail().head())[1]);
  return context.heap.tuple(entry[0], entry[1], entry[2], place);
}

Result display(Context& /*context*/, Term term) {
  std::puts(format_term(term).c_str());
  std::fflush(stdout);
  return kTrue;
}

Result get_control_word(Context& /*context*/) { return Term::small(control_word); }

Result set_control_word(Context& context, Term value) {
  if (matching_session == nullptr) return get_control_word(context);
  const Term old = swap_control_word(value);
  return old.is_none() ? badarg() : old;
}

Result has_token(Context& context) { return Term::boolean(!token_of(context.heap, context.id).is_nil()); }

Result get_token(Context& context) { return token_of(context.heap, context.id); }

Result set_token(Context& context, Term component, Term value) {
  if (matching_session == nullptr) return is_token_component(component) ? kTrue : badarg();
  return set_token_component(context, component, value).ok() ? kTrue : badarg();
}

// Gives whether anything changed. Unless a tracer is named, the process gets that of the one that matched. If that has
// none, its tracing ends.
Result change_flags(Context& context, Term process, Term disabled, Term enabled) {
  Term tracer = Term::nil();
  uint32_t flags[2] = {};
  for (const size_t side : {0, 1}) {
    const Term names = side == 0 ? disabled : enabled;
    if (!list_length(names)) return badarg();
    for (const Term name : ListElements(names)) {
      if (const Term named = tracer_in_option(context.heap, name, "tracer"_atom); is_live_tracer(named)) {
        tracer = named;
      } else if (flags_named(name) == 0) {
        return badarg();
      }
      flags[side] |= flags_named(name);
    }
  }
  const Term pid = process.is_atom() ? find_name(process) : process;
  if (!pid.is_local_pid()) return badarg();
  if (matching_session == nullptr) return kTrue;
  Session& session = *matching_session;
  const Tracee* before = session.find_live_tracee(pid);
  const uint32_t old_flags = before != nullptr ? before->flags : 0;
  const Tracee* model = session.find_tracee(context.id);
  if (session.has_one_tracer()) tracer = session.tracer;
  if (tracer.is_nil() && model != nullptr) tracer = model->tracer;
  const Term old_tracer = before != nullptr ? before->tracer : Term::nil();
  const uint32_t new_flags = tracer.is_nil() ? 0 : (old_flags & ~flags[0]) | flags[1];
  if (!session.change_flags(pid, tracer, old_flags, new_flags)) return Term::boolean(false);
  return Term::boolean(new_flags != old_flags || (new_flags != 0 && !tracer.same_word(old_tracer)));
}

Result change_own_flags(Context& context, Term disabled, Term enabled) {
  return change_flags(context, context.id, disabled, enabled);
}

template <bool Enable>
Result switch_flag(Context& context, Term process, Term flag) {
  const Term flags = context.heap.list(flag);
  const Result result = change_flags(context, process, Enable ? Term::nil() : flags, Enable ? flags : Term::nil());
  return result.ok() ? kTrue : result;
}

template <bool Enable>
Result switch_own_flag(Context& context, Term flag) {
  return switch_flag<Enable>(context, context.id, flag);
}

Result silent(Context& context, Term is_on) {
  if (!is_on.is_boolean()) return kTrue;
  return is_on.is_true() ? switch_own_flag<true>(context, "silent"_atom)
                         : switch_own_flag<false>(context, "silent"_atom);
}

// In the place of a module, each row says where it is allowed.
constexpr Builtin kActions[] = {
    builtin<get_control_word>("guard", "get_tcw"),
    builtin<has_token>("guard", "is_seq_trace"),
    builtin<set_message>("body", "message"),
    builtin<return_trace>("body", "return_trace"),
    builtin<exception_trace>("body", "exception_trace"),
    builtin<process_dump>("body", "process_dump"),
    builtin<stacktrace>("body", "current_stacktrace"),
    builtin<stacktrace_to>("body", "current_stacktrace"),
    builtin<caller>("body", "caller"),
    builtin<caller_line>("body", "caller_line"),
    builtin<display>("body", "display"),
    builtin<set_control_word>("body", "set_tcw"),
    builtin<get_token>("body", "get_seq_token"),
    builtin<set_token>("body", "set_seq_token"),
    builtin<change_own_flags>("body", "trace"),
    builtin<change_flags>("body", "trace"),
    builtin<switch_own_flag<true>>("body", "enable_trace"),
    builtin<switch_flag<true>>("body", "enable_trace"),
    builtin<switch_own_flag<false>>("body", "disable_trace"),
    builtin<switch_flag<false>>("body", "disable_trace"),
    builtin<silent>("body", "silent"),
};

// A send has no caller. A message may arrive at any time, so its match may not look at the process or change it.
bool suits(std::string_view action, Filtered events) {
  if (events == Filtered::calls) return true;
  if (events == Filtered::sends) return !action.starts_with("caller");
  constexpr std::string_view kHarmless[] = {"get_tcw", "set_tcw",      "message",
                                            "display", "return_trace", "exception_trace"};
  return std::ranges::count(kHarmless, action) != 0;
}

template <Filtered Events>
BuiltinFunction find_action(Term name, std::span<const Term> arguments, bool in_body) {
  const size_t arity = arguments.size();
  if (name.same_word("current_stacktrace"_atom) && arity == 1 && !Natural::accepts(arguments[0])) return nullptr;
  for (const Builtin& action : kActions) {
    const bool is_allowed = (in_body || std::string_view(action.module) == "guard") && suits(action.name, Events);
    if (is_allowed && action.arity == arity && action.name == atom_text(name)) return action.function;
  }
  return nullptr;
}

auto actions_for(Filtered events) {
  if (events == Filtered::calls) return find_action<Filtered::calls>;
  return events == Filtered::sends ? find_action<Filtered::sends> : find_action<Filtered::receives>;
}

// A guard that fails leaves its exception in the machine, but a process has none of its own while it takes signals.
class SpareMachine {
public:
  explicit SpareMachine(Context& context) : context_(context), own_(context.machine) {
    static auto* const spare = new Machine;
    context.machine = spare;
  }
  SpareMachine(const SpareMachine&) = delete;
  SpareMachine& operator=(const SpareMachine&) = delete;
  ~SpareMachine() { context_.machine = own_; }

private:
  Context& context_;
  Machine* const own_;
};

Match run_program(Context& context, Session* session, const ets::MatchSpec& program, Term arguments) {
  const SpareMachine machine(context);
  match = {};
  matching_session = session;
  match.matched = !ets::Matcher(context, program, ets::Matcher::Results::borrowed).run(arguments).is_none();
  return match;
}

// A head may list the arguments in a tuple, too. What is malformed is left for the compiler to refuse.
Term with_lists_for_heads(Heap& heap, Term source) {
  if (!list_length(source)) return source;
  ListBuilder clauses(heap);
  for (const Term clause : ListElements(source)) {
    if (clause.is_tuple_of(3) && Tuple(clause)[0].is_tuple()) {
      const Tuple parts(clause);
      clauses.push(heap.tuple(heap.list_of(Tuple(parts[0]).elements()), parts[1], parts[2]));
    } else {
      clauses.push(clause);
    }
  }
  return clauses.finish();
}

}  // namespace

struct Spec {
  Spec(Term term, Filtered events)
      : source(term), program(with_lists_for_heads(heads, source.term()), actions_for(events)) {}
  const Parcel source;
  Heap heads;  // never collected, since the program points into it
  const ets::MatchSpec program;
};

std::optional<Filter> parse_filter(Term source, Filtered events) {
  if (source.is_boolean() || source.is_nil()) return Filter{!source.is_false()};
  const auto spec = std::make_shared<const Spec>(source, events);
  if (!spec->program.error.empty()) return std::nullopt;
  for (const ets::MatchClause& clause : spec->program.clauses) {
    if (!clause.head.is_atom() && !list_length(clause.head)) return std::nullopt;
  }
  return Filter{true, spec};
}

bool is_too_long(const Filter& filter) {
  constexpr size_t kMostSteps = size_t{1} << 18;
  const Spec* const spec = filter.spec.get();
  return spec != nullptr && spec->program.tests.size() + spec->program.operations.size() > kMostSteps;
}

Term describe_filter(Heap& heap, const Filter& filter, Term plain) {
  return filter.spec != nullptr ? filter.spec->source.copy_to(heap) : plain;
}

Match run_filter(Context& context, Session& session, const Filter& filter, Term arguments) {
  if (filter.spec == nullptr) return {.matched = filter.is_on};
  return run_program(context, &session, filter.spec->program, arguments);
}

Term current_function(Context& context, Heap& heap, Term otherwise) {
  const Term stack = current_stacktrace(context, heap, 1);
  return stack.is_nil() ? otherwise : heap.tuple_of(Tuple(stack.head()).elements().first(3));
}

Term swap_control_word(Term value) {
  if (!value.is_small() || value.as_small() < 0 || value.as_small() > UINT32_MAX) return Term::none();
  return Term::small(std::exchange(control_word, static_cast<uint32_t>(value.as_small())));
}

Result test_spec(Context& context, Term arguments, Term source) {
  if (!list_length(arguments)) return badarg();
  Heap& heap = context.heap;
  const ets::MatchSpec program(with_lists_for_heads(heap, source), actions_for(Filtered::calls));
  if (const Term refusal = ets::refusal_of_test(heap, program); !refusal.is_none()) return refusal;
  const std::lock_guard lock(mutex);
  const Match result = run_program(context, nullptr, program, arguments);
  Term flags = Term::nil();
  if (result.traces_return) flags = heap.list(result.traces_exception ? "exception_trace"_atom : "return_trace"_atom);
  return heap.tuple("ok"_atom, result.matched ? result.message : Term::boolean(false), flags, Term::nil());
}

}  // namespace clause::trace
