// vm/builtins/spawning.cpp: spawn and all its variants.
//
// Threads: the one that is running the caller.
#include "vm/builtins/requested_child.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/other_nodes.h"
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
  Term list = Term::nil();  // that all this was read from
  // For spawn_request alone.
  Term reply_tag = Term::none();
  bool reply_on_success = true;
  bool reply_on_error = true;
};

enum class Tie : uint8_t { none, link, monitor };

// This node, whose name may change at any moment.
constexpr Term kHere = Term::none();

bool is_here(Term node) { return node.same_word(kHere) || node.same_word(local_node()); }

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
  for (const Term flag_only : {"error_handler"_atom, "save_calls"_atom}) {
    if (name.same_word(flag_only)) return false;
  }
  if (!options.settings) options.settings = default_settings();
  return options.settings->set(name, value);
}

// Reads on past a bad option, since a later one may say how to report it.
bool parse_options(Term list, SpawnOptions& options, bool is_request) {
  bool valid = true;
  options.list = list;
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
    const Term number = monitor_number.is_nil() ? next_reference_number() : monitor_number;
    trace::spawned(parent, child->id,
                   {call.module, call.function, call.arguments, options.list,
                    reference_with_number(parent.heap, number), options.reply_tag, options.link});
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
  if (is_here(node)) return spawn_call(parent, call, options);
  return parent.tail_call("clause_process"_atom, "spawn_remotely"_atom,
                          {node, call.module, call.function, call.arguments, option_list});
}

template <Tie How>
Result spawn_function_on(Process& parent, Atom node, Term module, Term function, Term arguments) {
  const Call call{module, function, arguments};
  if (!call.is_valid()) return badarg();
  const Term option_list = How == Tie::none || is_here(node)
                               ? Term::nil()
                               : parent.heap.list(How == Tie::link ? "link"_atom : "monitor"_atom);
  return spawn_on(parent, node, call, {.link = How == Tie::link, .monitor = How == Tie::monitor}, option_list);
}

template <Tie How>
Result spawn_function(Process& parent, Term module, Term function, Term arguments) {
  return spawn_function_on<How>(parent, Atom(kHere), module, function, arguments);
}

template <Tie How>
Result spawn_fun_on(Process& parent, Atom node, Term fun) {
  if (!(How == Tie::none ? is_spawnable(fun) : is_thunk(fun))) return badarg();
  const Call call = call_of_fun(parent.heap, fun);
  return spawn_function_on<How>(parent, node, call.module, call.function, call.arguments);
}

template <Tie How>
Result spawn_fun(Process& parent, Term fun) {
  return spawn_fun_on<How>(parent, Atom(kHere), fun);
}

Result spawn_opt_function_on(Process& parent, Atom node, Term module, Term function, Term arguments, Term option_list) {
  const Call call{module, function, arguments};
  if (!call.is_valid()) return badarg();
  SpawnOptions options;
  if (!parse_options(option_list, options, false)) return parent.bad_option();
  return spawn_on(parent, node, call, options, option_list);
}

Result spawn_opt_function(Process& parent, Term module, Term function, Term arguments, Term option_list) {
  return spawn_opt_function_on(parent, Atom(kHere), module, function, arguments, option_list);
}

Result spawn_opt_fun_on(Process& parent, Atom node, Term fun, Term option_list) {
  if (!(fun.is_fun() && !is_here(node) ? is_thunk(fun) : is_spawnable(fun))) return badarg();
  const Call call = call_of_fun(parent.heap, fun);
  return spawn_opt_function_on(parent, node, call.module, call.function, call.arguments, option_list);
}

Result spawn_opt_fun(Process& parent, Term fun, Term option_list) {
  return spawn_opt_fun_on(parent, Atom(kHere), fun, option_list);
}

Term name_of_option(Term option) { return option.is_tuple_of(2) ? Tuple(option)[0] : option; }
bool concerns_reply(Term name) { return name.same_word("reply"_atom) || name.same_word("reply_tag"_atom); }
bool concerns_tie(Term name) { return name.same_word("link"_atom) || name.same_word("monitor"_atom); }

// The options of a link, of a monitor and of the reply concern the parent's side alone.
Term options_for_other_node(Heap& heap, Term option_list) {
  ListBuilder list(heap);
  for (const Term option : ListElements(option_list)) {
    const Term name = name_of_option(option);
    if (!concerns_reply(name)) list.push(concerns_tie(name) ? name : option);
  }
  return list.finish();
}

// The other node judges the rest, since it may know options that this one does not.
bool has_valid_parent_options(Term option_list) {
  SpawnOptions unused;
  for (const Term option : ListElements(option_list)) {
    const Term name = name_of_option(option);
    if ((concerns_reply(name) || concerns_tie(name)) && !parse_option(option, unused, true)) return false;
  }
  return true;
}

// Gives the request's reference, or none() if this node is not alive.
Term request_remotely(Process& parent, Term node, const Call& call, SpawnOptions& options, Term option_list) {
  const Term number = next_reference_number();
  const bool is_alias = options.monitor && options.monitor_options.alias != AliasMode::none;
  const SpawnRequest request{
      .reference = reference_with_number(parent.heap, number, is_alias ? parent.id : Term::nil()),
      .module = call.module,
      .function = call.function,
      .arguments = call.arguments,
      .options = options_for_other_node(parent.heap, option_list),
      .reply_tag = options.reply_tag,
      .link = options.link,
      .priority_link = options.priority_link,
      .monitor = options.monitor,
      .reply_on_success = options.reply_on_success,
      .reply_on_error = options.reply_on_error};
  if (!other_nodes()->request_spawn(parent, node, request)) return Term::none();
  options.monitor_options.is_remote = true;
  if (options.monitor) record_monitor(parent, number, node, options.monitor_options);
  return request.reference;
}

Result request5(Process& parent, Term node, Term module, Term function, Term arguments, Term option_list) {
  const Call call{module, function, arguments};
  if (!(node.is_atom() || node.same_word(kHere)) || !call.is_valid()) return badarg();
  if (!list_length(option_list)) return parent.bad_option();
  SpawnOptions options{.reply_tag = "spawn_reply"_atom};
  const bool valid = parse_options(option_list, options, true);
  const bool local = is_here(node);
  if (!local && other_nodes() != nullptr && (valid || has_valid_parent_options(option_list))) {
    const Term request = request_remotely(parent, node, call, options, option_list);
    if (!request.is_none()) return other_nodes()->await_room(parent, node, request);
  }
  const Term number = next_reference_number();
  const Spawned spawned =
      valid && local ? prepare_child(parent, call, options, number) : Spawned{nullptr, Term::none()};
  const Term request = spawned.reference.is_none() ? reference_with_number(parent.heap, number) : spawned.reference;
  if (spawned.child != nullptr) {
    // The reply goes first, so that it precedes whatever the child sends.
    const Term reply = parent.heap.tuple(options.reply_tag, request, "ok"_atom, spawned.child->id);
    if (options.reply_on_success) {
      Signal* signal = Signal::message(reply);
      if (trace::watches(parent.id)) trace::attach_token(spawned.child->id, parent.id, signal);
      post(parent.id, signal);
    }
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

Result request1(Process& parent, Term fun) { return request_fun(parent, kHere, fun, Term::nil()); }

Result request2(Process& parent, Term first, Term second) {
  if (first.is_fun()) return request_fun(parent, kHere, first, second);
  return request_fun(parent, first, second, Term::nil());
}

Result request4(Process& parent, Term first, Term second, Term third, Term fourth) {
  if (third.is_atom()) return request5(parent, first, second, third, fourth, Term::nil());
  return request5(parent, kHere, first, second, third, fourth);
}

// As in OTP, three atoms are a node, a module and a function without arguments.
Result request3(Process& parent, Term first, Term second, Term third) {
  if (second.is_fun()) return request_fun(parent, first, second, third);
  return request4(parent, first, second, third, Term::nil());
}

// A request to this node is answered before it returns, so it is never outstanding.
Result abandon_request(Process& parent, Checked<&Term::is_reference> request) {
  if (other_nodes() == nullptr || !request.is_local_reference()) return Term::boolean(false);
  const bool abandoned = other_nodes()->abandon_spawn(parent.id, reference_number(request));
  // Either the monitor is gone after this, or the spawn has succeeded.
  return parent.handle_signals() ? Term::boolean(abandoned) : Context::stop();
}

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

RequestedChild create_requested_child(Term module, Term function, Term arguments, Term options, Term group_leader) {
  if (!Call{module, function, arguments}.is_valid()) return {.error = "badarg"_atom};
  SpawnOptions parsed;
  if (!parse_options(options, parsed, true)) return {.error = "badopt"_atom};
  Parcel leader(group_leader);
  Process* child = create_process(nullptr, module, function, arguments);
  if (child == nullptr) return {.error = "system_limit"_atom};
  child->priority = parsed.priority;
  if (parsed.settings) child->rare_state().settings = *parsed.settings;
  std::swap(LockedInbox(child->inbox)->group_leader, leader);
  return {.process = child, .link = parsed.link, .monitor = parsed.monitor};
}

}  // namespace clause
