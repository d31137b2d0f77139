// vm/trace/tokens.cpp: the builtins behind seq_trace, and the system flags of tracing.
//
// A message has no room for a token, so its receiver's record keeps the token, by the address of the signal.
// Threads: as sessions.h says.
#include "vm/trace/tokens.h"

#include <algorithm>

#include "vm/data/compare.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/trace/specs.h"

namespace clause::trace {
namespace {

// Module seq_trace knows these bits. Those of timestamps follow, in the order of Flag's.
constexpr uint32_t kReportsSend = 1, kReportsReceive = 2, kReportsPrint = 4, kTimestampShift = 3;
constexpr std::string_view kTokenFlagNames[] = {
    "send", "receive", "print", "timestamp", "strict_monotonic_timestamp", "monotonic_timestamp"};

struct Token {
  Term serials(Heap& heap) const { return heap.tuple(Term::small(previous), Term::small(serial)); }

  Term from;
  uint32_t flags = 0;
  std::shared_ptr<const Parcel> label = std::make_shared<const Parcel>(Term::small(0));
  int64_t previous = 0;
  int64_t serial = 0;
};

struct Carrier {
  explicit Carrier(Term pid) : watch(pid) {}

  Watch watch;
  std::optional<Token> token;
  int64_t clock = 0;
  int64_t last_received = 0;
  std::unordered_map<const Signal*, Token> queued;
};

constinit Term system_tracer = Term::boolean(false);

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
  Carrier& carrier = carriers().try_emplace(pid.bits(), pid).first->second;
  if (is_alive(pid)) return &carrier;
  forget_tokens(pid);
  return nullptr;
}

Token* find_token(Term pid) {
  Carrier* carrier = find_carrier(pid);
  return carrier != nullptr && carrier->token ? &*carrier->token : nullptr;
}

// Moves the process's token, if it has one, on to its next event.
const Token* advance(Term pid) {
  Token* token = find_token(pid);
  if (token == nullptr) return nullptr;
  Carrier& carrier = *find_carrier(pid);
  token->from = pid;
  token->previous = carrier.last_received;
  token->serial = ++carrier.clock;
  return token;
}

void adopt(Carrier& carrier, const Token& token) {
  carrier.token = token;
  carrier.last_received = token.serial;
  carrier.clock = std::max(carrier.clock, token.serial);
}

void report(const Token& token, uint32_t flag, Term kind, Term to, Term message) {
  if ((token.flags & flag) == 0) return;
  Heap scratch;
  const Term event = scratch.tuple(kind, token.serials(scratch), token.from, to, message);
  const Term timestamp = timestamp_for(scratch, token.flags >> kTimestampShift);
  const Term parts[] = {"seq_trace"_atom, token.label->term(), event, timestamp};
  send_to_tracer(system_tracer, scratch.tuple_of({parts, timestamp.is_none() ? 3U : 4U}));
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

Result set_component(Context& context, Term component, Term value) {
  const std::lock_guard lock(mutex);
  return set_token_component(context, component, value);
}

Result get_component(Context& context, Term name) {
  const std::lock_guard lock(mutex);
  const Token* token = find_token(context.id);
  const Term value = component_of(context.heap, token != nullptr ? *token : Token{context.id}, name);
  if (value.is_none()) return badarg();
  return token == nullptr && token_flag_named(name) == 0 ? Term::nil() : context.heap.tuple(name, value);
}

// With none() for any label.
Result print_if_labelled(Context& context, Term label, Term message) {
  const std::lock_guard lock(mutex);
  const Token* token = find_token(context.id);
  if (token == nullptr || (!label.is_none() && !same(label, token->label->term()))) return Term::boolean(false);
  report(*advance(context.id), kReportsPrint, "print"_atom, Term::nil(), message);
  return Term::boolean(true);
}

Result print(Context& context, Term message) { return print_if_labelled(context, Term::none(), message); }

Term live_system_tracer() { return is_live_tracer(system_tracer) ? system_tracer : Term::boolean(false); }

Result setting(Context& /*context*/, Term flag) {
  const std::lock_guard lock(mutex);
  if (flag.same_word("sequential_tracer"_atom)) return live_system_tracer();
  return flag.same_word("trace_control_word"_atom) ? Term::small(control_word) : badarg();
}

Result swap_setting(Context& context, Term flag, Term value) {
  const std::lock_guard lock(mutex);
  Term old = Term::none();
  if (flag.same_word("trace_control_word"_atom)) {
    old = swap_control_word(value);
  } else if (flag.same_word("reset_seq_trace"_atom)) {
    carriers().clear();
    old = Term::boolean(true);
  } else if (value.is_tuple_of(2)) {
    return "notsup"_atom;
  } else if (value.is_false() || is_live_tracer(value)) {
    old = live_system_tracer();
    system_tracer = value;
  }
  return old.is_none() ? "error"_atom : context.heap.tuple("ok"_atom, old);
}

constexpr Builtin kBuiltins[] = {
    builtin<set_component>("erlang", "seq_trace"), builtin<get_component>("erlang", "seq_trace_info"),
    builtin<print>("erlang", "seq_trace_print"),   builtin<print_if_labelled>("erlang", "seq_trace_print"),
    builtin<setting>("clause_trace", "setting"),   builtin<swap_setting>("clause_trace", "swap_setting"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

Term describe_token(Heap& heap, Term pid) {
  const Token* token = find_token(pid);
  if (token == nullptr) return Term::nil();
  return heap.tuple(Term::small(token->flags), token->label->copy_to(heap), Term::small(token->serial), token->from,
                    Term::small(token->previous));
}

Term token_of(Heap& heap, Term pid) {
  if (!watches(pid)) return Term::nil();
  const std::lock_guard lock(mutex);
  return describe_token(heap, pid);
}

Result set_token_component(Context& context, Term component, Term value) {
  if (component.same_word("sequential_trace_token"_atom)) {
    if (!value.is_nil()) return badarg();
    const Term old = describe_token(context.heap, context.id);
    if (Carrier* carrier = find_carrier(context.id)) carrier->token.reset();
    return old;
  }
  const Token* current = find_token(context.id);
  Token token = current != nullptr ? *current : Token{context.id};
  const Term old = component_of(context.heap, token, component);
  const bool is_serial = component.same_word("serial"_atom);
  if (component.same_word("label"_atom)) {
    token.label = std::make_shared<const Parcel>(value);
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
  Carrier* carrier = make_carrier(context.id);
  if (carrier == nullptr) return old;
  if (is_serial) {
    carrier->last_received = token.previous;
    carrier->clock = token.serial;
  }
  carrier->token = std::move(token);
  return old;
}

void token_sent(Term sender, Term destination, Term message) {
  const Token* token = advance(sender);
  if (token == nullptr) return;
  report(*token, kReportsSend, "send"_atom, destination.is_atom() ? find_name(destination) : destination, message);
}

void attach_token(Context& sender, Term receiver, const Signal* message) {
  const std::lock_guard lock(mutex);
  const Token* token = find_token(sender.id);
  Carrier* carrier = token != nullptr ? make_carrier(receiver) : nullptr;
  if (carrier != nullptr) carrier->queued.insert_or_assign(message, *token);
}

void message_dropped(Context& context, const Signal* message) {
  const std::lock_guard lock(mutex);
  if (Carrier* carrier = find_carrier(context.id)) carrier->queued.erase(message);
}

void token_received(Context& context) {
  Carrier* carrier = find_carrier(context.id);
  if (carrier == nullptr) return;
  carrier->token.reset();
  if (carrier->queued.empty()) return;
  const Signal& message = Process::of(context).mailbox.peeked();
  if (const auto entry = carrier->queued.extract(&message)) {
    adopt(*carrier, entry.mapped());
    report(entry.mapped(), kReportsReceive, "receive"_atom, context.id, message.content);
  }
}

void token_inherited(Term parent, Term child) {
  const Token* token = advance(parent);
  if (Carrier* carrier = token != nullptr ? make_carrier(child) : nullptr) adopt(*carrier, *token);
}

void forget_tokens(Term pid) { carriers().erase(pid.bits()); }

}  // namespace clause::trace
