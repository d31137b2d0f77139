// vm/context/trace_hooks.h: where the VM tells tracing what a process does. vm/trace implements these.
//
// A caller first asks watches(), which is one load, so nothing here runs for a process that nobody traces.
// Threads: the one that is running the process, with no inbox or port locked, unless a group says otherwise.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string_view>

#include "vm/term/result.h"

namespace clause {
class Context;
class Heap;
struct Callable;
struct Export;
struct Signal;
}  // namespace clause

namespace clause::trace {

// The events that can be wanted from every process at once.
enum Interest : uint32_t { kOwnEvents = 0, kSlices = 1, kCollections = 2, kMessages = 4, kSpawns = 8, kWakeUps = 16 };
inline constexpr uint32_t kAllInterests = 31, kOneWatch = 32;

// By the low bits of a pid: the interests in all processes, plus kOneWatch for each record that is kept of such a pid.
inline constinit std::array<std::atomic<uint32_t>, 1024> watch_table{};
inline std::atomic<uint32_t>& watch_entry(Term pid) { return watch_table[pid.identity_number() % watch_table.size()]; }

// May give true in vain. It serves for ports too.
inline bool watches(Term pid, uint32_t interest = kOwnEvents) {
  return __builtin_expect((watch_entry(pid).load(std::memory_order_relaxed) & (~kAllInterests | interest)) != 0, 0);
}

// Whether any function has a trace pattern, or any process has saved its calls. Native code reads this.
inline constinit std::atomic<bool> has_patterns{false};

// Held during a time slice. While multi_scheduling is blocked, only one exists at a time.
class Turn {
public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

private:
  const bool is_taken_;
};

// Gives true if the process's calls must be reported during this time slice.
bool scheduled_in(Context& context);
void scheduled_out(Context& context, bool has_ended);
// The tag is `in` or `out`.
void scheduled_on_dirty_thread(Context& context, Term tag);
// By whoever has ended its sleep, under any lock but the inbox's.
void woken(Context& context);

// A call whose return matters leaves a return frame: a pending call to this, whose terms are all immediates.
extern const Callable* const return_frame_target;

bool wants_call(Context& context, const Export& builtin);
// Whether the module does in Erlang what OTP's runtime does in C. The builtins that it calls are no events, and nor are
// its remote calls to a global pattern.
bool stands_in_for_runtime(Term module);
// The callee is a function or a builtin, and its arguments are in the X registers.
void calling(Context& context, const Callable& callee, bool is_remote);
// The next call is a builtin's call to itself, which is no new call.
void builtin_continues(Context& context);
// The next call is the tail call of a builtin. As when it is not traced, its caller's frame stays until it returns.
void builtin_ends_caller(Context& context);
// Pops the return frame on top of the stack. The result is in x0.
void returning(Context& context);
// Pops the frames above the handler's, for the exception in the machine.
void unwinding(Context& context, Term* handler_frame);

// `was_alive` is for a report that comes after the send, when the receiver may have gone.
void sending(Context& sender, Term destination, Term message, bool was_alive = false);
// `from` is the sender's pid, or [].
void message_arrived(Context& context, Term from, const Signal& message);
void message_dropped(Context& context, const Signal* message);
// Gives the message under the cursor. Its memory will count for the function that takes it.
Term peeking(Context& context);
// The message under the cursor is about to be taken.
void receiving(Context& context);
void receive_timed_out(Context& context);

struct Spawn {
  Term module, function, arguments;
  Term options;
  Term reference;
  Term reply_tag;  // none() unless it is a request
  bool is_linked;
};

void spawned(Context& parent, Term child, const Spawn& spawn);
// `call` is {Module, Function, Arguments}.
void spawned_by_node(Context& child, Term parent, Term call, bool is_linked);
// The first comes before the peer is sent the signal, and the second after. The peer reports its own side.
void linking(Term pid, Term peer);
void link_changed(Term pid, Term tag, Term peer);
// An event of the flag `procs`.
void process_event(Term pid, Term tag, Term detail, Term extra = Term::none());
// The name is the registered one, or none().
void exited(Context& context, Term reason, Term name);

void collection_starts(Context& context, bool is_full);
void collection_ended(Context& context, bool is_full);
void port_is_busy(Term pid, Term port);
void connection_is_busy(Term pid, Term controller);

// The tokens of seq_trace, under any lock but an inbox's. As a term, no token is [].
void attach_token(Term sender, Term receiver, const Signal* message);
void attach_exit_token(Term receiver, const Signal* exit);
void forget_tokens(Term pid);
// These report a signal to another node, and give the token that goes with it.
Term token_for(Heap& heap, Term sender, Term destination, Term message);
Term token_for_exit(Heap& heap, Term from, Term to, Term reason);
Term token_for_spawn_reply(Heap& heap, Term token, Term request, Term child, Term reply, Term arguments);
// The sender may be unknown, and then is no pid.
void arriving_from_node(Term receiver, const Signal* message, Term sender, Term token);

// The events of a port, on any thread, under its lock.
void port_opened(Term port, Term owner, Term name);
// These two ask watches() themselves. The name is the registered one, or none().
void port_event(Term port, Term tag, Term detail);
void port_closed(Term port, Term reason, Term name);
void port_received(Term port, Term sender, Term request);
void port_sent(Term port, Term receiver, Term message, bool has_arrived);

// Held while a port's task runs.
class PortTurn {
public:
  explicit PortTurn(Term port);
  PortTurn(const PortTurn&) = delete;
  PortTurn& operator=(const PortTurn&) = delete;
  ~PortTurn();

private:
  const Term port_;
};

// After the flag `save_calls` has been set. Calls are saved from the process's next time slice.
void restart_saving_calls(Context& context);

// For process_info.
Term last_calls_of(Heap& heap, Context& context);
Term flag_bits_of(Term pid);
Term token_of(Heap& heap, Term pid);

// erlang:match_spec_test/3, for the type `trace`.
Result test_spec(Context& context, Term arguments, Term source);

// open_port/2 and port_control/3 for the drivers that dbg:trace_port/2 names.
bool is_driver_command(std::string_view command);
Result open_driver(Context& context, std::string_view command);
Result control_driver(Context& context, Term port, Term operation);

}  // namespace clause::trace
