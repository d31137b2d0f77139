// vm/builtins/process_info.cpp: process_info/1,2.
//
// Threads: the items are read on the thread of the process that they describe, but for the queue's length of one that
// is asleep. For another process the answer is built on a scratch heap, pointing into that process's own, and then
// copied to the caller.
#include <algorithm>

#include "vm/builtins/native_watchers.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/execution/frames.h"
#include "vm/execution/stacktrace.h"
#include "vm/process/messages.h"
#include "vm/process/other_nodes.h"
#include "vm/process/process.h"

namespace clause {
namespace {

struct Subject {
  Process& process;
  Heap& heap;  // for the answer
  bool is_caller() const { return &heap == &process.heap; }
  bool is_sensitive() const { return process.is_sensitive; }
  // In hibernate/3, which leaves only the call to make on waking. hibernate/0 keeps the stack.
  bool hibernates() const {
    return process.awaiting.load(std::memory_order_relaxed) == Awaiting::wake_up &&
           Frame(process.stack.pointer).caller().is_bottom();
  }
};

Term number(size_t value) { return Term::small(static_cast<int64_t>(value)); }

Term stacktrace(Subject subject, size_t depth) {
  if (subject.hibernates()) return Term::nil();
  return current_stacktrace(subject.process, subject.heap, depth);
}

Term current_location(Subject subject) {
  Heap& heap = subject.heap;
  if (subject.hibernates()) return heap.tuple("erlang"_atom, "hibernate"_atom, number(3), Term::nil());
  const Term frames = stacktrace(subject, 1);
  return frames.is_cons() ? frames.head() : "undefined"_atom;
}

Term current_function(Subject subject) {
  const Term location = current_location(subject);
  return location.is_tuple() ? subject.heap.tuple_of(Tuple(location).elements().first(3)) : location;
}

Term backtrace(Subject subject) {
  constexpr size_t kMaxFrames = 1000;
  std::string text;
  for (const Term frame : ListElements(subject.is_sensitive() ? Term::nil() : stacktrace(subject, kMaxFrames))) {
    const Tuple parts(frame);
    text += format_term(parts[0]) + ':' + format_term(parts[1]) + '/' + format_term(parts[2]) + ' ' +
            format_term(parts[3]) + '\n';
  }
  return make_binary(subject.heap, text);
}

// Catches that are nested within one function count as one.
Term catch_level(Subject subject) {
  size_t level = 0;
  for (Frame frame(subject.process.stack.pointer); !frame.is_bottom(); frame = frame.caller()) {
    if (frame.has_handler()) ++level;
  }
  return number(level);
}

Term status(Subject subject) {
  const Process& process = subject.process;
  if (subject.is_caller()) return "running"_atom;
  if (process.suspensions.load(std::memory_order_relaxed) != 0) return "suspended"_atom;
  if (process.is_ready()) return "runnable"_atom;
  if (process.is_in_nif) return "running"_atom;  // on a dirty thread
  return process.awaiting.load(std::memory_order_relaxed) == Awaiting::busy_port ? "suspended"_atom : "waiting"_atom;
}

Term messages(Subject subject) {
  if (subject.is_sensitive()) return Term::nil();
  if (subject.is_caller()) subject.process.mailbox.move_all_to(subject.heap);
  ListBuilder list(subject.heap);
  for (const Signal& message : subject.process.mailbox) list.push(message.content);
  return list.finish();
}

Term dictionary_value(Subject subject, Term key) {
  const Term value = subject.is_sensitive() ? Term::none() : subject.process.dictionary.get(key);
  return value.is_none() ? "undefined"_atom : value;
}

Term list_relations(Subject subject, Relation::Kind kind, Term (*describe)(Heap&, const Relation&),
                    Term tail = Term::nil()) {
  ListBuilder list(subject.heap);
  for (const Relation* relation : relations_of_kind(subject.process, kind))
    list.push(describe(subject.heap, *relation));
  if (other_nodes() != nullptr) tail = other_nodes()->list_relations(subject.heap, subject.process.id, kind, tail);
  return list.finish(tail);
}

Term links(Subject subject) {
  return list_relations(subject, Relation::Kind::link, [](Heap&, const Relation& link) { return link.key; });
}

Term monitored_by(Subject subject) {
  const auto list_resources = list_native_watchers.load();
  const Term resources = list_resources != nullptr ? list_resources(subject.heap, subject.process.id) : Term::nil();
  return list_relations(
      subject, Relation::Kind::watcher, [](Heap&, const Relation& watcher) { return watcher.peer; }, resources);
}

Term monitors(Subject subject) {
  return list_relations(subject, Relation::Kind::monitor, [](Heap& heap, const Relation& monitor) {
    const Term type = monitor.of_port ? "port"_atom : "process"_atom;
    return heap.tuple(monitor.peer.is_atom() ? "time_offset"_atom : type, monitored_item(heap, monitor));
  });
}

Term takes_priority_messages(Subject subject) {
  bool found = false;
  subject.process.relations.for_each([&](const Relation& relation) { found = found || relation.priority; });
  return Term::boolean(found);
}

Term suspending(Subject subject) {
  if (subject.process.rare == nullptr) return Term::nil();
  ListBuilder list(subject.heap);
  for (const auto& [pid, count, has_begun] : subject.process.rare->suspending) {
    const size_t active = *has_begun ? count : 0;
    if (count != 0 && is_alive(pid)) list.push(subject.heap.tuple(pid, number(active), number(count - active)));
  }
  return list.finish();
}

Term registered_name(Subject subject) {
  const Term name = LockedInbox(subject.process.inbox)->name;
  return name.is_none() ? Term::nil() : name;
}

Term initial_call(Subject subject) {
  const Process& process = subject.process;
  return subject.heap.tuple(Term::atom(process.initial_module), Term::atom(process.initial_function),
                            number(process.initial_arity));
}

// As in OTP, the heap's size includes the stack's, and the total includes the messages.
size_t heap_words(const Process& process) { return process.heap.nursery_capacity() + process.stack.capacity(); }

size_t total_words(const Process& process, bool with_messages = true) {
  size_t bytes = 0;
  if (with_messages) {
    for (Signal& message : process.mailbox) bytes += message.bytes();
  }
  return process.heap.capacity() + process.stack.capacity() + bytes / sizeof(Term);
}

// A heap takes its minimum size only when it first needs to, but counts as having it, unless it hibernates.
size_t promised_words(Subject subject) {
  const size_t minimum = subject.hibernates() ? 0 : subject.process.settings().min_heap_size;
  return minimum - std::min(minimum, heap_words(subject.process));
}

Term heap_size(Subject subject) { return number(heap_words(subject.process) + promised_words(subject)); }

Term total_heap_size(Subject subject) {
  const bool with_messages = !subject.process.settings().messages_off_heap;
  return number(total_words(subject.process, with_messages) + promised_words(subject));
}

Term memory(Subject subject) {
  const Process& process = subject.process;
  return number(sizeof(Process) + sizeof(Inbox) + total_words(process) * sizeof(Term) + process.relations.bytes() +
                process.dictionary.slots().size_bytes() + (process.rare == nullptr ? 0 : sizeof(RareState)));
}

// The binaries, or the resources, that the heap refers to.
template <Kind Wanted>
Term shared_objects(Subject subject) {
  ListBuilder list(subject.heap);
  const auto [young, old] = subject.process.heap.handle_chains();
  for (const Handle* handle : {young, old}) {
    for (; handle != nullptr; handle = handle->next) {
      if (handle->header.header_kind() != Wanted) continue;
      const Shared* buffer = handle->shared;
      list.push(subject.heap.tuple(number(reinterpret_cast<size_t>(buffer)), number(buffer->weight),
                                   number(buffer->count())));
    }
  }
  return list.finish();
}

Term garbage_collection(Subject subject) {
  Heap& heap = subject.heap;
  ListBuilder list(heap);
  for (const Term flag :
       {"max_heap_size"_atom, "min_bin_vheap_size"_atom, "min_heap_size"_atom, "fullsweep_after"_atom}) {
    list.push(heap.tuple(flag, subject.process.settings().get(heap, flag)));
  }
  list.push(heap.tuple("minor_gcs"_atom, number(subject.process.heap.minor_collections)));
  return list.finish();
}

Term garbage_collection_info(Subject subject) {
  const Heap& measured = subject.process.heap;
  const Settings& settings = subject.process.settings();
  const std::pair<Term, size_t> figures[] = {
      {"old_heap_block_size"_atom, measured.capacity() - measured.nursery_capacity()},
      {"heap_block_size"_atom, heap_words(subject.process) + promised_words(subject)},
      {"mbuf_size"_atom, 0},
      {"recent_size"_atom, measured.aged_terms().size()},
      {"stack_size"_atom, subject.process.stack.used()},
      {"old_heap_size"_atom, measured.old_words()},
      {"heap_size"_atom, measured.young_words()},
      {"bin_vheap_size"_atom, measured.shared_bytes() / sizeof(Term)},
      {"bin_vheap_block_size"_atom, std::max(settings.min_binary_heap_size, measured.shared_bytes() / sizeof(Term))},
      {"bin_old_vheap_size"_atom, 0},  // the two generations' binaries are counted together
      {"bin_old_vheap_block_size"_atom, settings.min_binary_heap_size},
  };
  ListBuilder list(subject.heap);
  for (const auto& [name, words] : figures) list.push(subject.heap.tuple(name, number(words)));
  return list.finish();
}

struct Item {
  std::string_view name;
  Term (*read)(Subject);  // null for one of the Settings
};

Term parent_of(Subject subject) {
  const bool may_be_remote = !subject.process.parent.is_pid() && other_nodes() != nullptr;
  return may_be_remote ? other_nodes()->parent_of(subject.heap, subject.process) : subject.process.parent;
}

constexpr Item kItems[] = {
    {"async_dist", nullptr},
    {"backtrace", backtrace},
    {"binary", shared_objects<Kind::handle>},
    {"catchlevel", catch_level},
    {"current_function", current_function},
    {"current_location", current_location},
    {"current_stacktrace", [](Subject subject) { return stacktrace(subject, backtrace_depth.load()); }},
    {"dictionary",
     [](Subject subject) {
       return subject.is_sensitive() ? Term::nil() : subject.process.dictionary.to_list(subject.heap);
     }},
    {"error_handler", nullptr},
    {"fullsweep_after", nullptr},
    {"garbage_collection", garbage_collection},
    {"garbage_collection_info", garbage_collection_info},
    {"group_leader", [](Subject subject) { return group_leader_of(subject.process); }},
    {"heap_size", heap_size},
    {"initial_call", initial_call},
    {"label", [](Subject subject) { return dictionary_value(subject, "$process_label"_atom); }},
    {"last_calls", [](Subject subject) { return trace::last_calls_of(subject.heap, subject.process); }},
    {"links", links},
    {"magic_ref", shared_objects<Kind::resource>},
    {"max_heap_size", nullptr},
    {"memory", memory},
    {"message_queue_data", nullptr},
    {"message_queue_len", [](Subject subject) { return number(subject.process.mailbox.length()); }},
    {"messages", messages},
    {"min_bin_vheap_size", nullptr},
    {"min_heap_size", nullptr},
    {"monitored_by", monitored_by},
    {"monitors", monitors},
    {"parent", parent_of},
    {"priority", [](Subject subject) { return priority_name(subject.process.priority); }},
    {"priority_messages", takes_priority_messages},
    {"reductions", [](Subject subject) { return number(reductions_of(subject.process)); }},
    {"registered_name", registered_name},
    {"sequential_trace_token", [](Subject subject) { return trace::token_of(subject.heap, subject.process.id); }},
    {"stack_size", [](Subject subject) { return number(subject.process.stack.used()); }},
    {"status", status},
    {"suspending", suspending},
    {"total_heap_size", total_heap_size},
    {"trace", [](Subject subject) { return trace::flag_bits_of(subject.process.id); }},
    {"trap_exit", [](Subject subject) { return Term::boolean(subject.process.trap_exit); }},
};

const Item* find_item(Term name) {
  if (!name.is_atom()) return nullptr;
  static_assert(std::ranges::is_sorted(kItems, {}, &Item::name));
  const std::string_view text = atom_text(name);
  const Item* found = std::ranges::lower_bound(kItems, text, {}, &Item::name);
  return found != std::end(kItems) && found->name == text ? found : nullptr;
}

bool is_dictionary_key(Term item) { return item.is_tuple_of(2) && Tuple(item)[0].same_word("dictionary"_atom); }

bool is_item(Term item) { return is_dictionary_key(item) || find_item(item) != nullptr; }

bool is_query(Term query) {
  if (!query.is_list()) return is_item(query);
  while (query.is_cons() && is_item(query.head())) query = query.tail();
  return query.is_nil();
}

Term describe(Subject subject, Term item) {
  if (is_dictionary_key(item)) return subject.heap.tuple(item, dictionary_value(subject, Tuple(item)[1]));
  const auto read = find_item(item)->read;
  return subject.heap.tuple(item, read != nullptr ? read(subject) : subject.process.settings().get(subject.heap, item));
}

Term default_items(Subject subject) {
  const Term items =
      subject.heap.list("current_function"_atom, "initial_call"_atom, "status"_atom, "message_queue_len"_atom,
                        "links"_atom, "dictionary"_atom, "trap_exit"_atom, "error_handler"_atom, "priority"_atom,
                        "group_leader"_atom, "total_heap_size"_atom, "heap_size"_atom, "stack_size"_atom,
                        "reductions"_atom, "garbage_collection"_atom, "suspending"_atom);
  return registered_name(subject).is_nil() ? items : subject.heap.cons("registered_name"_atom, items);
}

// The query is an item, a list of them, or none() for the default ones.
Term answer(Subject subject, Term query) {
  if (query.is_none()) query = default_items(subject);
  if (query.same_word("registered_name"_atom) && registered_name(subject).is_nil()) return Term::nil();
  if (!query.is_list()) return describe(subject, query);
  ListBuilder list(subject.heap);
  for (const Term item : ListElements(query)) list.push(describe(subject, item));
  return list.finish();
}

Result ask(Process& process, Term pid, Term query) {
  if (pid.same_word(process.id)) {
    return process.handle_signals() ? answer({process, process.heap}, query) : Context::stop();
  }
  if (!LockedInbox(pid).exists()) return "undefined"_atom;
  run_on_process(pid, [caller = process.id, copy = std::make_shared<Parcel>(query)](Context* other) {
    Heap scratch;
    reply_to(caller, other == nullptr ? "undefined"_atom : answer({Process::of(*other), scratch}, copy->term()));
  });
  return await_reply(process);
}

Result process_info(Process& process, PidOfThisNode pid) { return ask(process, pid, Term::none()); }

// Gives none() if the process has to be asked, because it may be changing its mailbox or has signals to handle first.
Term queue_length_while_asleep(Term pid) {
  const LockedInbox inbox(pid);
  const bool is_settled = inbox.alive() && inbox->asleep && inbox->signals.first == nullptr;
  return is_settled ? number(inbox->process->mailbox.length()) : Term::none();
}

Result process_info_of(Process& process, PidOfThisNode pid, Term query) {
  // Pools and loggers ask this for each request, to choose a worker or to shed load.
  if (query.same_word("message_queue_len"_atom)) {
    if (const Term length = queue_length_while_asleep(pid); !length.is_none()) return process.heap.tuple(query, length);
  }
  return is_query(query) ? ask(process, pid, query) : badarg();
}

constexpr Builtin kBuiltins[] = {
    builtin<process_info>("erlang", "process_info"),
    builtin<process_info_of>("erlang", "process_info"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
