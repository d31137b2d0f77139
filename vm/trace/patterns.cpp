// vm/trace/patterns.cpp: trace_pattern, and what trace_info says of functions.
//
// Threads: as sessions.h says.
#include "vm/trace/patterns.h"

#include <algorithm>

#include "vm/code/module.h"
#include "vm/data/lists.h"
#include "vm/scheduler/clock.h"
#include "vm/term/shorthands.h"
#include "vm/trace/port_events.h"
#include "vm/trace/specs.h"

namespace clause::trace {
namespace {

struct Change {
  enum class Action : uint8_t { set, pause, restart };

  bool has_local_kind() const { return local || meta || count || time || memory; }

  Action action = Action::set;
  Filter filter;
  bool global = false;
  bool local = false;
  bool meta = false;
  bool count = false;
  bool time = false;
  bool memory = false;
  Term meta_tracer = Term::nil();
};

// Gives true if the totals start again from zero.
bool change_counting(Counting& state, const Change& change) {
  if (change.action == Change::Action::set) {
    state = change.filter.is_on ? Counting::on : Counting::off;
  } else if (state != Counting::off) {
    state = change.action == Change::Action::pause ? Counting::paused : Counting::on;
  }
  return change.action != Change::Action::pause;
}

// A global pattern and the other kinds replace each other.
void apply_change(Pattern& pattern, const Change& change) {
  if (change.global) {
    if (change.filter.is_on || pattern.is_global) pattern = {.calls = change.filter, .is_global = change.filter.is_on};
    return;
  }
  if (pattern.is_global) {
    if (!change.filter.is_on) return;
    pattern = {};
  }
  if (change.local) pattern.calls = change.filter;
  if (change.meta) {
    pattern.meta = change.filter;
    pattern.meta_tracer = change.meta_tracer;
  }
  if (change.count && change_counting(pattern.counting, change)) pattern.count = 0;
  if (change.time && change_counting(pattern.time.state, change)) pattern.time.by_process.clear();
  if (change.memory && change_counting(pattern.memory.state, change)) pattern.memory.by_process.clear();
}

void divert_if_global(Pattern& pattern, FunctionName function) {
  if (!pattern.is_global) return;
  pattern.diversion = std::make_shared<Diversion>(export_of(function.module, function.name, function.arity));
}

void change_function(Session& session, FunctionName function, const Change& change, bool is_hidden) {
  auto& functions = session.modules[function.module.bits()].functions;
  Pattern& pattern = functions[function.key()];
  is_hidden = is_hidden && (pattern.is_empty() || pattern.is_hidden);
  apply_change(pattern, change);
  pattern.is_hidden = is_hidden;
  divert_if_global(pattern, function);
  if (pattern.is_empty()) functions.erase(function.key());
}

bool is_exported(const Function& function) { return function.module.image.functions[function.index].is_exported(); }

bool is_builtin(FunctionName function) {
  const Export* entry = find_export(function.module, function.name, function.arity);
  return entry != nullptr && entry->builtin != nullptr;
}

bool is_wildcard(Term term) { return term.same_word("_"_atom); }

// To a program these are no calls: they are how `!` and a call by name are made.
bool is_instruction(FunctionName function) {
  return function.module.same_word("erlang"_atom) && ((function.name.same_word("apply"_atom) && function.arity == 3) ||
                                                      (function.name.same_word("send"_atom) && function.arity == 2));
}

bool selects(Tuple wanted, FunctionName function) {
  if (!is_wildcard(wanted[0]) && !wanted[0].same_word(function.module)) return false;
  if (is_wildcard(wanted[1])) return true;
  return wanted[1].same_word(function.name) &&
         (is_wildcard(wanted[2]) || wanted[2].same_word(Term::small(function.arity)));
}

bool is_function_pattern(Term term) {
  if (!term.is_tuple_of(3)) return false;
  const Tuple parts(term);
  if (!parts[0].is_atom() || !parts[1].is_atom()) return false;
  if (is_wildcard(parts[1])) return is_wildcard(parts[2]);
  return !is_wildcard(parts[0]) && (is_wildcard(parts[2]) || Natural::accepts(parts[2]));
}

int64_t change_functions(Session& session, Tuple wanted, const Change& change) {
  int64_t matched = 0;
  const auto consider = [&](FunctionName function) {
    if (!selects(wanted, function)) return;
    const bool is_hidden = (is_wildcard(wanted[0]) && is_internal(function.module)) ||
                           (is_wildcard(wanted[1]) && is_instruction(function));
    change_function(session, function, change, is_hidden);
    ++matched;
  };
  // Modules load lazily, so one that OTP would have loaded by now may not be.
  if (!is_wildcard(wanted[0]) && change.filter.is_on) load_directly(wanted[0]);
  for (const Module* module : current_modules()) {
    if (!is_wildcard(wanted[0]) && !wanted[0].same_word(module->name())) continue;
    notice_module(session, *module);
    for (const Function& function : module->functions) {
      const FunctionName name = FunctionName::of(function);
      if (is_builtin(name)) continue;
      if (!change.global || is_exported(function)) {
        consider(name);
      } else if (change.filter.is_on && selects(wanted, name)) {
        // A global pattern replaces the other kinds even where it cannot apply itself.
        session.modules[name.module.bits()].functions.erase(name.key());
      }
    }
  }
  for (const BuiltinTable* table = BuiltinTable::first; table != nullptr; table = table->next) {
    for (const Builtin& row : table->rows) consider({intern(row.module), intern(row.name), row.arity});
  }
  return matched;
}

bool parse_option(Heap& heap, Term option, const Session& session, Change& change) {
  if (option.is_tuple() && !session.has_one_tracer()) {
    change.meta_tracer = tracer_in_option(heap, option, "meta"_atom);
    if (!is_live_tracer(change.meta_tracer)) return false;
    option = "meta"_atom;
  }
  const std::pair<Term, bool*> kinds[] = {{"global"_atom, &change.global},  {"local"_atom, &change.local},
                                          {"meta"_atom, &change.meta},      {"call_count"_atom, &change.count},
                                          {"call_time"_atom, &change.time}, {"call_memory"_atom, &change.memory}};
  for (const auto& [name, is_chosen] : kinds) {
    if (!option.same_word(name)) continue;
    *is_chosen = true;
    return true;
  }
  return false;
}

Result set_pattern(Context& context, Session& session, Term subject, Term source, ListElements options) {
  Change change{.meta_tracer = session.has_one_tracer() ? session.tracer : context.id};
  for (const Term option : options) {
    if (!parse_option(context.heap, option, session, change)) return context.bad_option();
  }
  if (change.global && change.has_local_kind()) return badarg();
  const Filtered events = subject.same_word("send"_atom)      ? Filtered::sends
                          : subject.same_word("receive"_atom) ? Filtered::receives
                                                              : Filtered::calls;
  if (events != Filtered::calls && options.begin() != options.end()) return badarg();
  change.global = !change.has_local_kind();
  if (source.same_word("pause"_atom) || source.same_word("restart"_atom)) {
    if (change.global || change.local || change.meta) return badarg();
    change.action = source.same_word("pause"_atom) ? Change::Action::pause : Change::Action::restart;
  } else if (const std::optional<Filter> filter = parse_filter(source, events)) {
    if (is_too_long(*filter)) return system_limit();
    change.filter = *filter;
  } else {
    return badarg();
  }

  if (events != Filtered::calls) {
    (events == Filtered::sends ? session.sends : session.receives) = change.filter;
    apply_filters_to_ports(session);
    publish_interests();
    return Term::small(1);
  }
  int64_t matched = 0;
  if (subject.same_word("on_load"_atom)) {
    for (const Module* module : current_modules()) notice_module(session, *module);
    apply_change(session.on_load, change);
  } else if (is_function_pattern(subject)) {
    matched = change_functions(session, Tuple(subject), change);
  } else {
    return badarg();
  }
  publish_interests();
  return finish_change(context, Term::small(matched));
}

Result set_in_session(Context& context, Term handle, Term subject, Term source, ListElements options) {
  const std::lock_guard lock(mutex);
  Session* session = session_of(handle);
  return session == nullptr ? badarg() : set_pattern(context, *session, subject, source, options);
}

Result set_with_options(Context& context, Term subject, Term source, Term options) {
  if (!ListElements::accepts(options)) return badarg();
  if (const Term module = tracer_module_to_load(options); !module.is_none()) {
    return load_tracer_then(context, module, "erlang"_atom, "trace_pattern"_atom, {subject, source, options});
  }
  const std::lock_guard lock(mutex);
  return set_pattern(context, *sessions().front(), subject, source, ListElements(options));
}

Result set_global(Context& context, Term subject, Term source) {
  return set_with_options(context, subject, source, Term::nil());
}

constexpr Builtin kBuiltins[] = {
    builtin<set_global>("erlang", "trace_pattern"),
    builtin<set_with_options>("erlang", "trace_pattern"),
    builtin<set_with_options>("erts_internal", "trace_pattern"),
    builtin<set_in_session>("erts_internal", "trace_pattern"),
};
const BuiltinTable table(kBuiltins);

Term describe_profile(Heap& heap, const Profile& profile, bool is_time) {
  if (profile.state == Counting::off) return Term::boolean(false);
  ListBuilder totals(heap);
  for (const auto& [bits, total] : profile.by_process) {
    const Term pid = Term::from_bits(bits);
    const Term calls = Term::small(total.calls);
    totals.push(is_time ? heap.tuple(pid, calls, Term::small(total.amount / kNanosecondsPerSecond),
                                     Term::small(total.amount % kNanosecondsPerSecond / 1000))
                        : heap.tuple(pid, calls, Term::small(total.amount)));
  }
  return totals.finish();
}

// Gives none() for an unknown item.
Term describe(Heap& heap, const Pattern& pattern, Term item, bool with_profiles = true) {
  constexpr Term kFalse = Term::boolean(false);
  const auto spec_of = [&](const Filter& filter) {
    return describe_filter(heap, filter, filter.is_on ? Term::nil() : kFalse);
  };
  if (item.same_word("traced"_atom)) {
    if (!pattern.calls.is_on) return kFalse;
    return pattern.is_global ? "global"_atom : "local"_atom;
  }
  if (item.same_word("match_spec"_atom)) return spec_of(pattern.calls);
  if (item.same_word("meta"_atom)) return pattern.meta.is_on ? describe_tracer(heap, pattern.meta_tracer) : kFalse;
  if (item.same_word("meta_match_spec"_atom)) return spec_of(pattern.meta);
  if (item.same_word("call_count"_atom)) return pattern.counting == Counting::off ? kFalse : Term::small(pattern.count);
  if (item.same_word("call_time"_atom)) return describe_profile(heap, pattern.time, /*is_time=*/true);
  if (item.same_word("call_memory"_atom)) return describe_profile(heap, pattern.memory, /*is_time=*/false);
  if (!item.same_word("all"_atom)) return Term::none();
  if (pattern.is_empty()) return kFalse;
  ListBuilder items(heap);
  for (const Term each : {"traced"_atom, "match_spec"_atom, "meta"_atom, "meta_match_spec"_atom, "call_memory"_atom,
                          "call_time"_atom, "call_count"_atom}) {
    const bool is_profile = each.same_word("call_memory"_atom) || each.same_word("call_time"_atom);
    if (with_profiles || !is_profile) items.push(heap.tuple(each, describe(heap, pattern, each)));
  }
  return items.finish();
}

std::optional<FunctionName> parse_function(Term term) {
  if (!term.is_tuple_of(3)) return std::nullopt;
  const Tuple parts(term);
  if (!parts[0].is_atom() || !parts[1].is_atom() || !is_byte(parts[2])) return std::nullopt;
  return FunctionName{parts[0], parts[1], static_cast<uint32_t>(parts[2].as_small())};
}

// Whether the function exists. If so, its pattern is up to date.
bool notice_function(Session& session, FunctionName wanted) {
  if (is_builtin(wanted)) return true;
  const Module* module = current_module(wanted.module);
  if (module == nullptr) return false;
  notice_module(session, *module);
  return std::ranges::any_of(module->functions, [&](const Function& function) {
    return function.name.same_word(wanted.name) && function.arity == wanted.arity;
  });
}

}  // namespace

bool is_internal(Term module) { return atom_text(module).starts_with("clause_"); }

bool stands_in_for_runtime(Term module) { return is_internal(module) || module.same_word("erlang"_atom); }

void notice_module(Session& session, const Module& module) {
  ModulePatterns& patterns = session.modules[module.name().bits()];
  if (patterns.version == module.status) return;
  patterns.version = module.status;
  std::erase_if(patterns.functions, [&](const auto& entry) {
    return !is_builtin({module.name(), Term::atom(entry.first >> 32), static_cast<uint32_t>(entry.first)});
  });
  if (session.on_load.is_empty()) return;
  for (const Function& function : module.functions) {
    const FunctionName name = FunctionName::of(function);
    if ((session.on_load.is_global && !is_exported(function)) || is_builtin(name)) continue;
    Pattern& pattern = patterns.functions[name.key()] = session.on_load;
    pattern.is_hidden = is_internal(name.module);
    divert_if_global(pattern, name);
  }
}

Result pattern_info(Heap& heap, Session& session, Term subject, Term item) {
  if (subject.same_word("send"_atom) || subject.same_word("receive"_atom)) {
    if (!item.same_word("match_spec"_atom)) return badarg();
    const Filter& filter = subject.same_word("send"_atom) ? session.sends : session.receives;
    return heap.tuple(item, describe_filter(heap, filter, Term::boolean(filter.is_on)));
  }
  const Pattern* pattern = &session.on_load;
  bool exists = true;
  if (!subject.same_word("on_load"_atom)) {
    const std::optional<FunctionName> function = parse_function(subject);
    if (!function) return badarg();
    exists = notice_function(session, *function);
    pattern = session.find_pattern(*function);
  }
  const Term value =
      pattern != nullptr ? describe(heap, *pattern, item, pattern != &session.on_load) : describe(heap, {}, item);
  if (value.is_none()) return badarg();
  return heap.tuple(item, exists ? value : "undefined"_atom);
}

bool has_pattern_for(Session& session, Term subject) {
  if (subject.same_word("send"_atom)) return session.sends.is_on;
  if (subject.same_word("receive"_atom)) return session.receives.is_on;
  if (subject.same_word("on_load"_atom)) return !session.on_load.is_empty();
  const std::optional<FunctionName> function = parse_function(subject);
  return function && notice_function(session, *function) && session.find_pattern(*function) != nullptr;
}

}  // namespace clause::trace
