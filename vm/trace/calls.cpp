// vm/trace/calls.cpp: the events of calls and returns, and the counts, times and memory of functions.
//
// A call whose return matters pushes a return frame for each session. A tail call finds the frames of the call that
// it replaces on top of the stack, and pushes none that would only repeat their work.
// Threads: as sessions.h says.
#include <algorithm>

#include "vm/code/module.h"
#include "vm/context/machine.h"
#include "vm/execution/frames.h"
#include "vm/process/process.h"
#include "vm/scheduler/clock.h"
#include "vm/trace/patterns.h"
#include "vm/trace/profiles.h"
#include "vm/trace/saved_calls.h"
#include "vm/trace/specs.h"

namespace clause::trace {
namespace {

// What is to be done when a call ends.
enum Duty : uint8_t {
  kReportReturn = 1,
  kReportException = 2,
  kReportReturnTo = 4,
  kResumeProfile = 8,
  kMetaReturn = 16,
  kMetaException = 32,
  kSkipNextCall = 64,
  kPopCaller = 128,
};

struct SavedName {
  explicit SavedName(FunctionName from = {}) : module(from.module), name(from.name), arity(Term::small(from.arity)) {}
  FunctionName get() const { return {module, name, static_cast<uint32_t>(arity.as_small())}; }
  Term module, name, arity;
};

struct ReturnFrame {
  // Null for a frame of another kind.
  static const ReturnFrame* in(Frame frame) {
    if (frame.is_native() || frame.is_interpreted() || frame.pending().target != return_frame_target) return nullptr;
    return reinterpret_cast<const ReturnFrame*>(frame.pending().terms());
  }
  void push(Stack& stack) const {
    push_pending_call(stack, *return_frame_target, {&session, sizeof *this / sizeof(Term)});
  }
  bool has(Duty duty) const { return (duties.as_small() & duty) != 0; }

  Term session = Term::small(-1);
  Term duties = Term::small(0);
  Term chain_duties = Term::small(0);  // with those of the session's return frames right below
  Term meta_tracer = Term::nil();
  SavedName callee{};
  SavedName profiled_caller{};
};

int64_t chain_duties_of(Stack& stack, const Session& session) {
  for (Frame frame(stack.pointer); const ReturnFrame* below = ReturnFrame::in(frame); frame = frame.caller()) {
    if (below->session.as_small() == session.number) return below->chain_duties.as_small();
  }
  return 0;
}

bool reports_calls(const Tracee* tracee) { return tracee != nullptr && (tracee->flags & (kCall | kSilent)) == kCall; }

void send_call(Subscription to, Term pid, FunctionName callee, Term arguments, const Match& match) {
  Heap scratch;
  const Term shown = (to.flags & kArity) != 0 ? Term::small(callee.arity) : arguments;
  send_event(to, pid, kCall,
             {"call"_atom, scratch.tuple(callee.module, callee.name, shown), Term::none(), match.extra()});
}

// Gives the duties of the call's return.
int64_t report_call(Context& context, Session& session, Pattern& pattern, FunctionName callee) {
  if (!pattern.calls.is_on && !pattern.meta.is_on) return 0;
  Heap scratch;
  const Term arguments = scratch.list_of({context.machine->x, callee.arity});
  int64_t duties = 0;
  const Tracee* tracee = session.find_tracee(context.id);
  if (pattern.calls.is_on && tracee != nullptr && (tracee->flags & kCall) != 0) {
    const Subscription before = *tracee;
    const Match match = run_filter(context, session, pattern.calls, arguments);
    tracee = session.find_tracee(context.id);
    // A specification that ends the tracing still reports this call.
    const Subscription to = tracee != nullptr ? *tracee : before;
    if (match.is_wanted() && (to.flags & kSilent) == 0) send_call(to, context.id, callee, arguments, match);
    if (match.traces_return) duties |= kReportReturn;
    if (match.traces_exception) duties |= kReportException;
    const bool wants_return_to = tracee != nullptr && (tracee->flags & kReturnTo) != 0;
    if (match.matched && wants_return_to && !pattern.is_global) duties |= kReportReturnTo;
  }
  if (pattern.meta.is_on && !is_live_tracer(pattern.meta_tracer, context.id)) pattern.meta_tracer = Term::nil();
  if (pattern.meta.is_on && !pattern.meta_tracer.is_nil()) {
    const Match match = run_filter(context, session, pattern.meta, arguments);
    if (match.is_wanted()) send_call({pattern.meta_tracer, kTimestamp}, context.id, callee, arguments, match);
    if (match.traces_return) duties |= kMetaReturn;
    if (match.traces_exception) duties |= kMetaException;
  }
  return duties;
}

// Closes the account of one function, and then opens that of the next. The words that tracing itself takes count for
// neither. Its time goes to the second, so that the times add up to the process's.
class Handover {
public:
  Handover(Context& context, Session& session) : context_(context), session_(session) {
    if (const Tracee* tracee = session.find_tracee(context.id)) time_ = stop_measuring(context, session, *tracee);
  }
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover() {
    if (Tracee* tracee = session_.find_tracee(context_.id)) start_measuring(context_, *tracee, time_);
  }

private:
  Context& context_;
  Session& session_;
  std::optional<int64_t> time_;
};

void enter(Context& context, Session& session, Pattern& pattern, FunctionName callee) {
  if (pattern.counting == Counting::on) ++pattern.count;
  const Handover handover(context, session);
  int64_t duties = report_call(context, session, pattern, callee);
  ReturnFrame frame{
      .session = Term::small(session.number), .meta_tracer = pattern.meta_tracer, .callee = SavedName(callee)};
  Tracee* tracee = session.find_tracee(context.id);
  if (tracee != nullptr && (tracee->flags & kCall) != 0) {
    for (Profile* profile : {&pattern.time, &pattern.memory}) {
      if (profile->state != Counting::on) continue;
      ++profile->by_process[context.id.bits()].calls;
      duties |= kResumeProfile;
    }
    // A process's first call answers for its arguments.
    if (pattern.memory.state == Counting::on && reductions_of(context) == 0) {
      pattern.memory.by_process[context.id.bits()].amount += static_cast<int64_t>(context.heap.young_words());
    }
    if ((duties & kResumeProfile) != 0) frame.profiled_caller = SavedName(std::exchange(tracee->profiled, callee));
  }
  const int64_t chain_duties = chain_duties_of(context.stack, session);
  duties &= ~(chain_duties & (kReportReturnTo | kResumeProfile));
  if (duties == 0) return;
  frame.duties = Term::small(duties);
  frame.chain_duties = Term::small(duties | chain_duties);
  frame.push(context.stack);
}

// `outcome` is the result, or {Class, Reason}.
void leave(Context& context, Session& session, const ReturnFrame& frame, Term outcome, bool has_raised) {
  const Handover handover(context, session);
  Tracee* tracee = session.find_tracee(context.id);
  const auto report = [&](Subscription to) {
    Heap scratch;
    const Term tag = has_raised ? "exception_from"_atom : "return_from"_atom;
    send_event(to, context.id, kCall, {tag, frame.callee.get().term(scratch), outcome});
  };
  if (frame.has(has_raised ? kReportException : kReportReturn) && reports_calls(tracee)) report(*tracee);
  if (frame.has(has_raised ? kMetaException : kMetaReturn)) report({frame.meta_tracer, kTimestamp});
  if (frame.has(kResumeProfile) && tracee != nullptr) tracee->profiled = frame.profiled_caller.get();
}

void report_return_to(Context& context, Session& session) {
  const Tracee* tracee = session.find_tracee(context.id);
  if (!reports_calls(tracee) || (tracee->flags & kReturnTo) == 0) return;
  Heap scratch;
  send_event(*tracee, context.id, kCall, {"return_to"_atom, current_function(context, scratch, "undefined"_atom)});
}

// A builtin or a NIF that has yielded is entered again.
bool is_continuation(Context& context, const Callable& callee) {
  const Frame top(context.stack.pointer);
  if (const ReturnFrame* frame = ReturnFrame::in(top); frame != nullptr && frame->has(kSkipNextCall)) {
    context.stack.pointer = top.caller().start();
    return true;
  }
  if (callee.type == Callable::Type::function) return Process::of(context).is_in_nif;
  return find_export(callee.module_name, callee.name, callee.arity) != &callee;
}

// Only its address matters.
const Export return_frame_export(Term::boolean(false), Term::boolean(false), 0);

}  // namespace

constinit const Callable* const return_frame_target = &return_frame_export;

std::optional<int64_t> stop_measuring(Context& context, Session& session, const Tracee& tracee) {
  if (tracee.profiled.module.is_nil()) return std::nullopt;
  const int64_t now = monotonic_time();
  Pattern* pattern = session.find_pattern(tracee.profiled);
  if (pattern == nullptr) return now;
  const auto add = [&](Profile& profile, int64_t amount) {
    const auto total = profile.by_process.find(context.id.bits());
    if (profile.state == Counting::on && total != profile.by_process.end()) total->second.amount += amount;
  };
  add(pattern->time, now - tracee.start_time);
  add(pattern->memory, std::max<int64_t>(static_cast<int64_t>(context.heap.young_words() - tracee.start_words), 0));
  return now;
}

void start_measuring(Context& context, Tracee& tracee, std::optional<int64_t> time) {
  if (tracee.profiled.module.is_nil()) return;
  tracee.start_words = context.heap.young_words();
  tracee.start_time = time ? *time : monotonic_time();
}

bool wants_call(Context& context, const Export& builtin) {
  // As in OTP, apply is a call only where a process starts with it, or a fun stands for it.
  if (builtin.module_name.same_word("erlang"_atom) && builtin.name.same_word("apply"_atom)) return false;
  if (saves_calls(context)) return true;
  const std::lock_guard lock(mutex);
  return std::ranges::any_of(sessions(), [&](const auto& session) {
    const Pattern* pattern = session->find_pattern(FunctionName::of(builtin));
    return pattern != nullptr && !pattern->is_hidden;
  });
}

void calling(Context& context, const Callable& callee, bool is_remote) {
  if (is_continuation(context, callee) || Process::of(context).is_sensitive) return;
  const bool is_function = callee.type == Callable::Type::function;
  const Module* module = is_function ? &static_cast<const Function&>(callee).module : nullptr;
  const FunctionName name = FunctionName::of(callee);
  if (is_remote) save_call(context, name);
  const std::lock_guard lock(mutex);
  if (is_function && module->status->superseded) return;
  for (const auto& session : sessions()) {
    if (!session->has_patterns) continue;
    if (is_function) notice_module(*session, *module);
    Pattern* pattern = session->find_pattern(name);
    if (pattern != nullptr && !pattern->is_hidden && (is_remote || !pattern->is_global))
      enter(context, *session, *pattern, name);
  }
}

void builtin_continues(Context& context) { ReturnFrame{.duties = Term::small(kSkipNextCall)}.push(context.stack); }

void builtin_ends_caller(Context& context) { ReturnFrame{.duties = Term::small(kPopCaller)}.push(context.stack); }

void returning(Context& context) {
  const Frame top(context.stack.pointer);
  const ReturnFrame frame = *ReturnFrame::in(top);
  context.stack.pointer = (frame.has(kPopCaller) ? top.caller().caller() : top.caller()).start();
  const std::lock_guard lock(mutex);
  Session* session = session_numbered(frame.session.as_small());
  if (session == nullptr) return;
  leave(context, *session, frame, context.machine->x[0], /*has_raised=*/false);
  if (frame.has(kReportReturnTo)) report_return_to(context, *session);
}

void unwinding(Context& context, Term* handler_frame) {
  const std::lock_guard lock(mutex);
  Heap scratch;
  const Exception& exception = context.machine->exception;
  const bool is_uncaught_throw = Frame(handler_frame).is_bottom() && exception.exception_class.same_word("throw"_atom);
  const Term outcome = is_uncaught_throw ? scratch.tuple("error"_atom, scratch.tuple("nocatch"_atom, exception.reason))
                                         : scratch.tuple(exception.exception_class, exception.reason);
  std::vector<Session*> awaiting_return_to;
  for (Frame each(context.stack.pointer); each.start() != handler_frame; each = each.caller()) {
    const ReturnFrame* frame = ReturnFrame::in(each);
    Session* session = frame != nullptr ? session_numbered(frame->session.as_small()) : nullptr;
    if (session == nullptr) continue;
    leave(context, *session, *frame, outcome, /*has_raised=*/true);
    if (frame->has(kReportReturnTo) && std::ranges::count(awaiting_return_to, session) == 0) {
      awaiting_return_to.push_back(session);
    }
  }
  context.stack.pointer = handler_frame;
  if (Frame(handler_frame).is_bottom()) return;
  for (Session* session : awaiting_return_to) report_return_to(context, *session);
}

}  // namespace clause::trace
