// vm/builtins/spawning.cpp: spawn and all its variants.
//
// Threads: the one that is running the caller.
#include "vm/builtins/scheduler_choice.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/exec/builtin.h"
#include "vm/exec/trace_hooks.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/process/spawn.h"

namespace clause {
namespace {

struct Call {
  Term module;
  Term function;
  Term arguments;
  bool is_valid() const { return module.is_atom() && function.is_atom() && list_length(arguments).has_value(); }
};

struct SpawnOptions {
  bool link = false;
  bool priority_link = false;
  bool monitor = false;
  MonitorOptions monitor_options;
  Priority priority = Priority::normal;
  std::optional<Settings> settings;
  // For spawn_request alone.
  Term reply_tag = Term::none();
  bool reply_on_success = true;
  bool reply_on_error = true;
};

enum class Tie : uint8_t { none, link, monitor };

bool is_thunk(Term term) { return term.is_fun() && term.as<Fun>().arity() == 0; }

// An old form of fun is let through too. Like a fun of the wrong arity, it fails in the new process.
bool is_spawnable(Term term) {
  return term.is_fun() || (term.is_tuple_of(2) && Tuple(term)[0].is_atom() && Tuple(term)[1].is_atom());
}

Call call_of_fun(Heap& heap, Term fun) { return {"erlang"_atom, "apply"_atom, heap.list(fun, Term::nil())}; }

bool parse_reply_option(Term name, Term value, SpawnOptions& options) {
  if (name.same_word("reply_tag"_atom)) {
    options.reply_tag = value;
    return true;
  }
  if (!name.same_word("reply"_atom)) return false;
  const bool on_success = value.same_word("yes"_atom) || value.same_word("success_only"_atom);
  const bool on_error = value.same_word("yes"_atom) || value.same_word("error_only"_atom);
  if (!on_success && !on_error && !value.same_word("no"_atom)) return false;
  options.reply_on_success = on_success;
  options.reply_on_error = on_error;
  return true;
}

bool parse_option(Term option, SpawnOptions& options, bool is_request) {
  const bool is_pair = option.is_tuple_of(2);
  const Term name = is_pair ? Tuple(option)[0] : option;
  const Term value = is_pair ? Tuple(option)[1] : Term::nil();
  if (name.same_word("link"_atom)) {
    options.link = true;
    return parse_priority_option(value, options.priority_link);
  }
  if (name.same_word("monitor"_atom)) {
    options.monitor = true;
    options.monitor_options = {};
    return parse_monitor_options(value, options.monitor_options);
  }
  if (!is_pair) return false;
  if (is_request && parse_reply_option(name, value, options)) return true;
  if (name.same_word("priority"_atom)) {
    const auto priority = priority_named(value);
    options.priority = priority.value_or(Priority::normal);
    return priority.has_value();
  }
  if (name.same_word("scheduler"_atom)) return is_scheduler_choice(value);
  for (const Term flag_only : {"error_handler"_atom, "save_calls"_atom, "sensitive"_atom}) {
    if (name.same_word(flag_only)) return false;
  }
  if (!options.settings) options.settings = default_settings();
  return options.settings->set(name, value);
}

// Reads on past a bad option, since a later one may say how to report it.
bool parse_options(Term list, SpawnOptions& options, bool is_request) {
  bool valid = true;
  for (; list.is_cons(); list = list.tail()) valid = parse_option(list.head(), options, is_request) && valid;
  return valid && list.is_nil();
}

struct Start {
  void operator()(Process* child) const { start_process(*child); }
};

struct Spawned {
  // Null if there are too many processes. It starts when this is dropped, even if by a refusal.
  std::unique_ptr<Process, Start> child;
  Term reference;  // of the monitor, if there is one
};

Spawned prepare_child(Process& parent, const Call& call, const SpawnOptions& options, Term monitor_number) {
  constexpr size_t kSpawnCost = 20, kWordsPerReduction = 8;
  std::unique_ptr<Process, Start> child(create_process(&parent, call.module, call.function, call.arguments));
  if (child == nullptr) return {nullptr, Term::none()};
  parent.charge(kSpawnCost + child->heap.young_words() / kWordsPerReduction);
  child->priority = options.priority;
  if (options.settings) child->rare_state().settings = *options.settings;
  if (trace::watches(parent.id, trace::kSpawns)) {
    trace::spawned(parent, child->id, std::array{call.module, call.function, call.arguments}, options.link);
  }
  if (options.link) {
    record_link(parent, child->id).priority = options.priority_link;
    record_link(*child, parent.id);
  }
  if (!options.monitor) return {std::move(child), Term::none()};
  record_watcher(*child, monitor_number, parent.id);
  const Term reference = record_monitor(parent, monitor_number, child->id, options.monitor_options);
  return {std::move(child), reference};
}

Result spawn_call(Process& parent, const Call& call, const SpawnOptions& options) {
  const Spawned spawned = prepare_child(parent, call, options, options.monitor ? next_reference_number() : Term::nil());
  if (spawned.child == nullptr) return system_limit();
  const Term pid = spawned.child->id;
  return options.monitor ? parent.heap.tuple(pid, spawned.reference) : pid;
}

// `option_list` says the same as `options`.
Result spawn_on(Process& parent, Term node, const Call& call, const SpawnOptions& options, Term option_list) {
  if (node.same_word(local_node())) return spawn_call(parent, call, options);
  return parent.tail_call("clause_process"_atom, "spawn_unreachable"_atom,
                          {node, call.module, call.function, call.arguments, option_list});
}

template <Tie How>
Result spawn_function_on(Process& parent, Atom node, Term module, Term function, Term arguments) {
  const Call call{module, function, arguments};
  if (!call.is_valid()) return badarg();
  const Term option_list = How == Tie::none || node.same_word(local_node())
                               ? Term::nil()
                               : parent.heap.list(How == Tie::link ? "link"_atom : "monitor"_atom);
  return spawn_on(parent, node, call, {.link = How == Tie::link, .monitor = How == Tie::monitor}, option_list);
}

template <Tie How>
Result spawn_function(Process& parent, Term module, Term function, Term arguments) {
  return spawn_function_on<How>(parent, Atom(local_node()), module, function, arguments);
}

template <Tie How>
Result spawn_fun_on(Process& parent, Atom node, Term fun) {
  if (!(How == Tie::none ? is_spawnable(fun) : is_thunk(fun))) return badarg();
  const Call call = call_of_fun(parent.heap, fun);
  return spawn_function_on<How>(parent, node, call.module, call.function, call.arguments);
}

template <Tie How>
Result spawn_fun(Process& parent, Term fun) {
  return spawn_fun_on<How>(parent, Atom(local_node()), fun);
}

Result spawn_opt_function_on(Process& parent, Atom node, Term module, Term function, Term arguments, Term option_list) {
  const Call call{module, function, arguments};
  if (!call.is_valid()) return badarg();
  SpawnOptions options;
  if (!parse_options(option_list, options, false)) return parent.bad_option();
  return spawn_on(parent, node, call, options, option_list);
}

Result spawn_opt_function(Process& parent, Term module, Term function, Term arguments, Term option_list) {
  return spawn_opt_function_on(parent, Atom(local_node()), module, function, arguments, option_list);
}

Result spawn_opt_fun_on(Process& parent, Atom node, Term fun, Term option_list) {
  if (!(fun.is_fun() && !node.same_word(local_node()) ? is_thunk(fun) : is_spawnable(fun))) return badarg();
  const Call call = call_of_fun(parent.heap, fun);
  return spawn_opt_function_on(parent, node, call.module, call.function, call.arguments, option_list);
}

Result spawn_opt_fun(Process& parent, Term fun, Term option_list) {
  return spawn_opt_fun_on(parent, Atom(local_node()), fun, option_list);
}

Result request5(Process& parent, Term node, Term module, Term function, Term arguments, Term option_list) {
  const Call call{module, function, arguments};
  if (!node.is_atom() || !call.is_valid()) return badarg();
  if (!list_length(option_list)) return parent.bad_option();
  SpawnOptions options{.reply_tag = "spawn_reply"_atom};
  const bool valid = parse_options(option_list, options, true);
  const bool local = node.same_word(local_node());
  const Term number = next_reference_number();
  const Spawned spawned =
      valid && local ? prepare_child(parent, call, options, number) : Spawned{nullptr, Term::none()};
  const Term request = spawned.reference.is_none() ? reference_with_number(parent.heap, number) : spawned.reference;
  if (spawned.child != nullptr) {
    // The reply goes first, so that it precedes whatever the child sends.
    const Term reply = parent.heap.tuple(options.reply_tag, request, "ok"_atom, spawned.child->id);
    if (options.reply_on_success) send_message(parent.id, reply);
  } else if (options.reply_on_error) {
    const Term refusal = local ? "system_limit"_atom : "noconnection"_atom;
    send_message(parent.id,
                 parent.heap.tuple(options.reply_tag, request, "error"_atom, valid ? refusal : "badopt"_atom));
  }
  return request;
}

Result request_fun(Process& parent, Term node, Term fun, Term option_list) {
  if (!is_thunk(fun)) return badarg();
  const Call call = call_of_fun(parent.heap, fun);
  return request5(parent, node, call.module, call.function, call.arguments, option_list);
}

Result request1(Process& parent, Term fun) { return request_fun(parent, local_node(), fun, Term::nil()); }

Result request2(Process& parent, Term first, Term second) {
  if (first.is_fun()) return request_fun(parent, local_node(), first, second);
  return request_fun(parent, first, second, Term::nil());
}

Result request4(Process& parent, Term first, Term second, Term third, Term fourth) {
  if (third.is_atom()) return request5(parent, first, second, third, fourth, Term::nil());
  return request5(parent, local_node(), first, second, third, fourth);
}

// As in OTP, three atoms are a node, a module and a function without arguments.
Result request3(Process& parent, Term first, Term second, Term third) {
  if (second.is_fun()) return request_fun(parent, first, second, third);
  return request4(parent, first, second, third, Term::nil());
}

// On one node every request is answered before it returns, so none is ever outstanding.
Result abandon_request(Context& /*context*/, Checked<&Term::is_reference> /*request*/) { return Term::boolean(false); }

constexpr Builtin kBuiltins[] = {
    builtin<spawn_fun<Tie::none>>("erlang", "spawn"),
    builtin<spawn_fun_on<Tie::none>>("erlang", "spawn"),
    builtin<spawn_function<Tie::none>>("erlang", "spawn"),
    builtin<spawn_function_on<Tie::none>>("erlang", "spawn"),
    builtin<spawn_fun<Tie::link>>("erlang", "spawn_link"),
    builtin<spawn_fun_on<Tie::link>>("erlang", "spawn_link"),
    builtin<spawn_function<Tie::link>>("erlang", "spawn_link"),
    builtin<spawn_function_on<Tie::link>>("erlang", "spawn_link"),
    builtin<spawn_fun<Tie::monitor>>("erlang", "spawn_monitor"),
    builtin<spawn_fun_on<Tie::monitor>>("erlang", "spawn_monitor"),
    builtin<spawn_function<Tie::monitor>>("erlang", "spawn_monitor"),
    builtin<spawn_function_on<Tie::monitor>>("erlang", "spawn_monitor"),
    builtin<spawn_opt_fun>("erlang", "spawn_opt"),
    builtin<spawn_opt_fun_on>("erlang", "spawn_opt"),
    builtin<spawn_opt_function>("erlang", "spawn_opt"),
    builtin<spawn_opt_function_on>("erlang", "spawn_opt"),
    builtin<request1>("erlang", "spawn_request"),
    builtin<request2>("erlang", "spawn_request"),
    builtin<request3>("erlang", "spawn_request"),
    builtin<request4>("erlang", "spawn_request"),
    builtin<request5>("erlang", "spawn_request"),
    builtin<abandon_request>("erlang", "spawn_request_abandon"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
