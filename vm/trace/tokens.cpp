// vm/trace/tokens.cpp: the builtins behind seq_trace, and the way of a token from one process to the next.
//
// A message has no room for a token, so its receiver's record keeps the token, by the address of the signal.
// Threads: as tokens.h says. Events are sent once the lock has been let go.
#include "vm/trace/tokens.h"

#include <algorithm>

#include "vm/data/compare.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/term/shorthands.h"

namespace clause::trace {
namespace {

// Module seq_trace knows these bits. Those of timestamps follow, in the order of Flag's.
constexpr uint32_t kReportsSend = 1, kReportsReceive = 2, kReportsPrint = 4, kTimestampShift = 3;
constexpr std::string_view kTokenFlagNames[] = {
    "send", "receive", "print", "timestamp", "strict_monotonic_timestamp", "monotonic_timestamp"};

using SharedTerm = std::shared_ptr<const Parcel>;

SharedTerm share(Term term) { return std::make_shared<const Parcel>(term); }

struct Token {
  // The form of seq_trace:get_token/0, in which tokens also cross nodes.
  static std::optional<Token> parse(Term term) {
    if (!term.is_tuple_of(5)) return std::nullopt;
    const Tuple parts(term);
    if (!Natural::accepts(parts[0]) || !Natural::accepts(parts[2]) || !Natural::accepts(parts[4])) return std::nullopt;
    const auto number = [&](size_t index) { return static_cast<uint32_t>(parts[index].as_small()); };
    return Token{share(parts[3]), number(0), share(parts[1]), number(4), number(2)};
  }
  Term term(Heap& heap) const {
    return heap.tuple(Term::small(flags), label->copy_to(heap), Term::small(serial), from->copy_to(heap),
                      Term::small(previous));
  }
  Term serials(Heap& heap) const { return heap.tuple(Term::small(previous), Term::small(serial)); }

  SharedTerm from;
  uint32_t flags = 0;
  SharedTerm label = share(Term::small(0));
  uint32_t previous = 0;
  uint32_t serial = 0;
};

// What is known of a message that has not been received yet.
struct Note {
  std::optional<Token> token;
  SharedTerm remote_sender;
  bool leaves_token = false;  // as the message of a monitor or a port does
};

struct Carrier {
  explicit Carrier(Term pid) : watch(pid) {}

  Watch watch;
  std::optional<Token> token;
  uint32_t clock = 0;
  uint32_t last_received = 0;
  std::unordered_map<const Signal*, Note> queued;
};

constinit std::mutex token_mutex;

// These three need the lock.
std::unordered_map<uint64_t, Carrier>& carriers() {
  static auto* const all = new std::unordered_map<uint64_t, Carrier>;
  return *all;
}

Carrier* find_carrier(Term pid) {
  const auto found = carriers().find(pid.bits());
  return found == carriers().end() ? nullptr : &found->second;
}

// Null if the process is gone. The order is that of Session::change_flags().
Carrier* make_carrier(Term pid) {
  const auto [entry, is_new] = carriers().try_emplace(pid.bits(), pid);
  if (!is_new || is_alive(pid)) return &entry->second;
  carriers().erase(entry);
  return nullptr;
}

std::optional<Token> token_held_by(Term pid) {
  const std::lock_guard lock(token_mutex);
  const Carrier* carrier = find_carrier(pid);
  return carrier != nullptr ? carrier->token : std::nullopt;
}

void report(const Token& token, uint32_t flag, Term kind, Term to, Term message) {
  if ((token.flags & flag) == 0 || is_sensitive(flag == kReportsReceive ? to : token.from->term())) return;
  Heap scratch;
  send_sequential_event({sequential_tracer, token.flags >> kTimestampShift}, token.label->term(),
                        scratch.tuple(kind, token.serials(scratch), token.from->term(), to, message));
}

// Moves the process's token, if it has one, on to its next event.
std::optional<Token> advance(Term pid) {
  const std::lock_guard lock(token_mutex);
  Carrier* carrier = find_carrier(pid);
  if (carrier == nullptr || !carrier->token) return std::nullopt;
  carrier->token->from = share(pid);
  carrier->token->previous = carrier->last_received;
  carrier->token->serial = ++carrier->clock;
  return carrier->token;
}

std::optional<Token> pass_on(Term sender, Term destination, Term message) {
  std::optional<Token> token = advance(sender);
  if (token) report(*token, kReportsSend, "send"_atom, destination, message);
  return token;
}

void adopt(Term pid, const Token& token, Term message) {
  {
    const std::lock_guard lock(token_mutex);
    Carrier* carrier = make_carrier(pid);
    if (carrier == nullptr) return;
    carrier->token = token;
    carrier->last_received = token.serial;
    carrier->clock = std::max(carrier->clock, token.serial);
  }
  report(token, kReportsReceive, "receive"_atom, pid, message);
}

void note(Term receiver, const Signal* message, Note facts) {
  if (!facts.token && facts.remote_sender == nullptr) return;
  const std::lock_guard lock(token_mutex);
  if (Carrier* carrier = make_carrier(receiver)) carrier->queued.insert_or_assign(message, std::move(facts));
}

uint32_t token_flag_named(Term name) {
  const auto* found = std::ranges::find(kTokenFlagNames, name.is_atom() ? atom_text(name) : "");
  return found == std::end(kTokenFlagNames) ? 0 : 1U << (found - kTokenFlagNames);
}

// Gives none() if there is no such component.
Term component_of(Heap& heap, const Token& token, Term name) {
  if (name.same_word("label"_atom)) return token.label->copy_to(heap);
  if (name.same_word("serial"_atom)) return token.serials(heap);
  const uint32_t flag = token_flag_named(name);
  return flag == 0 ? Term::none() : Term::boolean((token.flags & flag) != 0);
}

Result get_component(Context& context, Term name) {
  const std::optional<Token> token = token_held_by(context.id);
  const Term value = component_of(context.heap, token.value_or(Token()), name);
  if (value.is_none()) return badarg();
  return !token && token_flag_named(name) == 0 ? Term::nil() : context.heap.tuple(name, value);
}

// With none() for any label.
Result print_if_labelled(Context& context, Term label, Term message) {
  std::optional<Token> token = token_held_by(context.id);
  if (!token || (!label.is_none() && !same(label, token->label->term()))) return Term::boolean(false);
  token = advance(context.id);
  if (token) report(*token, kReportsPrint, "print"_atom, Term::nil(), message);
  return Term::boolean(true);
}

Result print(Context& context, Term message) { return print_if_labelled(context, Term::none(), message); }

constexpr Builtin kBuiltins[] = {
    builtin<set_token_component>("erlang", "seq_trace"), builtin<get_component>("erlang", "seq_trace_info"),
    builtin<print>("erlang", "seq_trace_print"), builtin<print_if_labelled>("erlang", "seq_trace_print")};
const BuiltinTable table(kBuiltins);

}  // namespace

Term token_of(Heap& heap, Term pid) {
  const std::optional<Token> token = watches(pid) ? token_held_by(pid) : std::nullopt;
  return token ? token->term(heap) : Term::nil();
}

bool is_token_component(Term name) {
  Heap scratch;
  return !component_of(scratch, Token(), name).is_none();
}

Result set_token_component(Context& context, Term component, Term value) {
  if (component.same_word("sequential_trace_token"_atom)) {
    if (!value.is_nil()) return badarg();
    const Term old = token_of(context.heap, context.id);
    const std::lock_guard lock(token_mutex);
    if (Carrier* carrier = find_carrier(context.id)) carrier->token.reset();
    return old;
  }
  Token token = token_held_by(context.id).value_or(Token{share(context.id)});
  const Term old = component_of(context.heap, token, component);
  const bool is_serial = component.same_word("serial"_atom);
  if (component.same_word("label"_atom)) {
    token.label = share(value);
  } else if (is_serial) {
    if (!value.is_tuple_of(2) || !Natural::accepts(Tuple(value)[0]) || !Natural::accepts(Tuple(value)[1]))
      return badarg();
    token.previous = static_cast<uint32_t>(Tuple(value)[0].as_small());
    token.serial = static_cast<uint32_t>(Tuple(value)[1].as_small());
  } else {
    if (old.is_none() || !value.is_boolean()) return badarg();
    const uint32_t flag = token_flag_named(component);
    token.flags = value.is_true() ? token.flags | flag : token.flags & ~flag;
  }
  const std::lock_guard lock(token_mutex);
  Carrier* carrier = make_carrier(context.id);
  if (carrier == nullptr) return old;
  if (is_serial) {
    carrier->last_received = token.previous;
    carrier->clock = token.serial;
  } else if (!carrier->token) {
    token.previous = carrier->last_received;
  }
  carrier->token = std::move(token);
  return old;
}

void reset_tokens() {
  const std::lock_guard lock(token_mutex);
  carriers().clear();
}

void token_sent(Term sender, Term destination, Term message) {
  pass_on(sender, destination.is_atom() ? find_name(destination) : destination, message);
}

void attach_token(Term sender, Term receiver, const Signal* message) {
  note(receiver, message, {token_held_by(sender)});
}

void attach_exit_token(Term receiver, const Signal* exit) {
  Heap scratch;
  note(receiver, exit, {Token::parse(token_for_exit(scratch, exit->from, receiver, exit->content))});
}

// The exit signals that a sensitive process gets are hidden on the sender's side too.
Term token_for_exit(Heap& heap, Term from, Term to, Term reason) {
  if (!is_sensitive(to)) return token_for(heap, from, to, heap.tuple("EXIT"_atom, from, reason));
  const std::optional<Token> token = advance(from);
  return token ? token->term(heap) : Term::nil();
}

Term token_for(Heap& heap, Term sender, Term destination, Term message) {
  const std::optional<Token> token = pass_on(sender, destination, message);
  return token ? token->term(heap) : Term::nil();
}

void arriving_from_node(Term receiver, const Signal* message, Term sender, Term token) {
  const bool notes_sender = wants_remote_senders && watches(receiver) && sender.is_pid();
  note(receiver, message, {Token::parse(token), notes_sender ? share(sender) : nullptr});
}

Term message_queued(Heap& heap, Term receiver, const Signal& message, bool is_from_port) {
  const std::lock_guard lock(token_mutex);
  Carrier* carrier = find_carrier(receiver);
  if (carrier == nullptr) return Term::none();
  if (message.kind == Signal::Kind::down || is_from_port) carrier->queued[&message] = {.leaves_token = true};
  const auto found = carrier->queued.find(&message);
  const bool is_known = found != carrier->queued.end() && found->second.remote_sender != nullptr;
  return is_known ? found->second.remote_sender->copy_to(heap) : Term::none();
}

void message_dropped(Context& context, const Signal* message) {
  const std::lock_guard lock(token_mutex);
  if (Carrier* carrier = find_carrier(context.id)) carrier->queued.erase(message);
}

void token_received(Context& context) {
  const Signal& message = Process::of(context).mailbox.peeked();
  Note facts;
  {
    const std::lock_guard lock(token_mutex);
    Carrier* carrier = find_carrier(context.id);
    if (carrier == nullptr) return;
    if (auto entry = carrier->queued.extract(&message)) facts = std::move(entry.mapped());
    if (!facts.leaves_token) carrier->token.reset();
  }
  if (facts.token) adopt(context.id, *facts.token, message.content);
}

// A spawn is a request and its reply, even where the parent sees neither.
void token_inherited(Context& parent, Term child, const Spawn& spawn) {
  if (!token_held_by(parent.id)) return;
  Heap& heap = parent.heap;
  const Term tag = spawn.reply_tag.is_none() ? "spawn_reply"_atom : spawn.reply_tag;
  const Term call = heap.tuple(spawn.module, spawn.function, natural(list_length(spawn.arguments).value_or(0)));
  const Term request = heap.tuple("spawn_request"_atom, spawn.reference, parent.id, group_leader_of(parent), call,
                                  spawn.options, tag, spawn.arguments);
  if (const std::optional<Token> token = pass_on(parent.id, child, request)) adopt(child, *token, request);
  const Term reply = heap.tuple(tag, spawn.reference, "ok"_atom, child);
  const std::optional<Token> token = pass_on(child, parent.id, reply);
  if (token && spawn.reply_tag.is_none()) adopt(parent.id, *token, reply);
}

// The arguments count as a second message, which the child receives after it has replied.
Term token_for_spawn_reply(Heap& heap, Term token, Term request, Term child, Term reply, Term arguments) {
  std::optional<Token> given = Token::parse(token);
  if (!given) return Term::nil();
  const Term parent = Tuple(request)[2];
  if (!child.is_local_pid()) {
    report(*given, kReportsReceive, "receive"_atom, local_node(), request);
    given->from = share(local_node());
    given->previous = given->serial++;
    report(*given, kReportsSend, "send"_atom, parent, reply);
    return given->term(heap);
  }
  adopt(child, *given, request);
  const Term answer = token_for(heap, child, parent, reply);
  ++given->serial;
  adopt(child, *given, arguments);
  return answer;
}

void forget_tokens(Term pid) {
  const std::lock_guard lock(token_mutex);
  carriers().erase(pid.bits());
}

}  // namespace clause::trace
