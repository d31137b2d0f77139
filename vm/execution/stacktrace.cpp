// vm/execution/stacktrace.cpp: a raw trace is a tuple of functions and locations, from which the list is built.
#include "vm/execution/stacktrace.h"

#include <algorithm>

#include "vm/code/lambdas.h"
#include "vm/code/module.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/execution/frames.h"

namespace clause {

std::atomic<uint32_t> backtrace_depth{8};

namespace {

// Whether a pending call is only the way by which a builtin that paused, such as yield/0, gives its result. A process
// that awaits a reply and has no other frame shows this one.
bool only_returns(Frame frame) {
  const Callable& target = *frame.pending().target;
  if (&target == trace::return_frame_target) return true;
  if (!target.module_name.same_word("clause_process"_atom)) return false;
  return target.name.same_word("identity"_atom) ||
         (target.name.same_word("take_reply"_atom) && !frame.caller().is_bottom());
}

// An inlined function that ends in a call of a builtin stays in the site, for the builtin's own errors. It has left by
// the time the builtin hands over to another function, as apply/3 does.
const Origin* after_handover(const Site& site) {
  using enum bytecode::Opcode;
  if (site.builtin == nullptr || site.origin == nullptr) return site.origin;
  const bytecode::Opcode opcode = site.origin->step->opcode;
  return opcode == TailCallImport || opcode == TailCallFun || opcode == TailApply ? site.origin->caller : site.origin;
}

// The compiler puts a receive's waiting apart from the rest of it, often after other lines of the function.
const Step* place_in_source(const Step* step) {
  using enum bytecode::Opcode;
  return step != nullptr && (step->opcode == Wait || step->opcode == WaitTimeout) ? step->operands[0].label : step;
}

// A raw trace is a tuple of these, and then a Callable's address and a location for each frame.
enum RawField : uint8_t {
  kClass,
  kBuiltEntries,  // a list, which goes before the frames; or what builtin_entry() makes the only one from
  kArguments,     // of the first frame, or false
  kDetails,       // of the first frame
  kFirstFrame,
};

// In the header of a raw trace that has frames, so that a search of a stack can tell it from a program's tuples.
constexpr uint8_t kRawTraceMark = 1;

// Recursion shows as one entry. Beyond the frames that are unwound anyway, only so many are searched for the next.
constexpr size_t kMostRepeatsSearched = 1000;

class RawTraceWriter {
public:
  enum class Occasion : uint8_t { exception, inspection };

  RawTraceWriter(Heap& heap, size_t depth, Occasion occasion)
      : heap_(heap),
        occasion_(occasion),
        words_(heap.allocate(1 + kFirstFrame + 2 * depth)),
        next_(words_ + 1 + kFirstFrame),
        end_(next_ + 2 * depth) {}

  // Two calls on one line are two entries, so it is the step that must repeat. The current function is no return
  // address, and so never merges with its caller.
  [[gnu::always_inline]] void add(const Callable* function, const Step* step) {
    if (next_ == end_) return;
    if (occasion_ == Occasion::inspection) step = place_in_source(step);
    const Term address = Term::from_pointer(function);
    if (count_ > 1 && next_[-2].same_word(address) && step == latest_step_) {
      ++repeats_;
      return;
    }
    *next_++ = address;
    *next_++ = Term::small(step != nullptr ? step->location : 0);
    latest_step_ = step;
    ++count_;
  }

  // `in_first_builtin`: if the top frame has called a builtin, that one is still running.
  // Inlining lets the writer's state stay in registers.
  [[gnu::always_inline]] void add_frames(Stack& stack, bool in_first_builtin) {
    if (stack.used() == 0) return;
    bool is_unwound = occasion_ == Occasion::exception;
    for (Frame frame(stack.pointer); !frame.is_bottom() && wants_more(); frame = frame.caller()) {
      is_unwound = is_unwound && !frame.has_handler();
      if (is_unwound) repeats_ = 0;
      if (frame.is_native()) {
        const bool in_builtin = in_first_builtin && frame.start() == stack.pointer;
        const Origin* origin = in_builtin ? frame.site().origin : after_handover(frame.site());
        for (; origin != nullptr; origin = origin->caller) add(origin->function, origin->step);
      } else if (frame.is_interpreted()) {
        add(frame.interpreted().routine->function, frame.interpreted().step);
      } else if (!only_returns(frame)) {
        const Callable* target = frame.pending().target;
        if (target->type == Callable::Type::lambda) target = body_of(*static_cast<const Lambda*>(target));
        if (target != nullptr) add(target, nullptr);
      }
    }
  }

  Term finish(Term exception_class, Term built_entries, Term arguments, Term details) {
    heap_.retract(next_);
    words_[0] = Term::header(Kind::tuple, static_cast<size_t>(next_ - words_ - 1), kRawTraceMark);
    words_[1 + kClass] = exception_class;
    words_[1 + kBuiltEntries] = built_entries;
    words_[1 + kArguments] = arguments;
    words_[1 + kDetails] = details;
    return Term::object(words_);
  }

private:
  bool wants_more() const { return next_ != end_ && repeats_ < kMostRepeatsSearched; }

  Heap& heap_;
  const Occasion occasion_;
  Term* words_;
  Term* next_;
  Term* end_;
  const Step* latest_step_ = nullptr;
  size_t count_ = 0;
  size_t repeats_ = 0;
};

// The module that can explain an error of a builtin, for erl_error; none() if there is none.
Term explainer_of(Term module) {
  for (const Term name : {"erlang"_atom, "atomics"_atom, "counters"_atom, "persistent_term"_atom}) {
    if (module.same_word(name)) return "erl_erts_errors"_atom;
  }
  for (const Term name :
       {"binary"_atom, "ets"_atom, "lists"_atom, "maps"_atom, "math"_atom, "re"_atom, "unicode"_atom}) {
    if (module.same_word(name)) return "erl_stdlib_errors"_atom;
  }
  return module.same_word("os"_atom) || module.same_word("code"_atom) ? "erl_kernel_errors"_atom : Term::none();
}

Term error_info_list(Heap& heap, Term map) { return heap.list(heap.tuple("error_info"_atom, map)); }

Term shown_call(Heap& heap, const Machine& machine) {
  if (!machine.exception.shown_call.is_none()) return machine.exception.shown_call;
  const Export& builtin = *machine.builtin;
  return heap.tuple(builtin.module_name, builtin.name, heap.list_of({machine.builtin_arguments, builtin.arity}));
}

// Takes {Call} or {Call, Cause}. Most errors are caught without a look at their trace, so this is put off.
Term builtin_entry(Heap& heap, Tuple failure) {
  const Tuple call(failure[0]);
  const Term explainer = explainer_of(call[0]);
  Term location = Term::nil();
  if (!explainer.is_none()) {
    Term info = make_map(heap, "module"_atom, explainer);
    if (failure.arity() > 1) info = map_put(heap, info, "cause"_atom, failure[1]);
    location = error_info_list(heap, info);
  }
  return heap.tuple(call[0], call[1], call[2], location);
}

// Makes the lists that say where each entry is. Neighbours are often in one file, and then share its name.
class LocationWriter {
public:
  explicit LocationWriter(Heap& heap) : heap_(heap) {}

  Term write(const Callable& callable, uint32_t index, Term details) {
    if (index == 0 || callable.type != Callable::Type::function) return details;
    const bytecode::Location location = static_cast<const Function&>(callable).module.image.location(index);
    if (file_.is_none() || location.file != file_name_) {
      file_name_ = location.file;
      file_ = heap_.tuple("file"_atom, string_from_utf8(heap_, location.file));
    }
    return heap_.cons(file_, heap_.cons(heap_.tuple("line"_atom, Term::small(location.line)), details));
  }

private:
  Heap& heap_;
  std::string_view file_name_;
  Term file_ = Term::none();
};

// Its step is null if the top frame is not that of a running function.
Origin current_place(Stack& stack) {
  if (stack.used() == 0) return {};
  const Frame frame(stack.pointer);
  if (frame.is_bottom()) return {};
  if (frame.is_native()) return frame.site().origin != nullptr ? *frame.site().origin : Origin{};
  if (!frame.is_interpreted()) return {};
  return {frame.interpreted().routine->function, frame.interpreted().step, nullptr};
}

bool is_in_called_builtin(Context& context) {
  if (context.stack.used() == 0) return false;
  const Frame frame(context.stack.pointer);
  return !frame.is_bottom() && frame.is_native() && frame.site().builtin == context.machine->builtin;
}

// A fun of another arity, or no fun at all, has been called.
bool is_refused_call(const Machine& machine) {
  const Term reason = machine.exception.reason;
  if (machine.exception.shows_builtin || !reason.is_tuple_of(2)) return false;
  if (machine.builtin != nullptr && !machine.builtin->name.same_word("apply"_atom)) return false;
  return Tuple(reason)[0].same_word("badarity"_atom) || Tuple(reason)[0].same_word("badfun"_atom);
}

// OTP shows where such a call was made and then, as the same place again, where it would have returned to. If apply/2
// was not called by name, the first place is apply/2 itself.
[[gnu::always_inline]] inline void add_refused_call(Context& context, RawTraceWriter& writer) {
  using enum bytecode::Opcode;
  const Origin place = current_place(context.stack);
  const Export* apply = context.machine->builtin;
  const auto is_at = [&](bytecode::Opcode opcode) { return place.step != nullptr && place.step->opcode == opcode; };
  if (apply != nullptr && !((is_at(CallImport) || is_at(TailCallImport)) && place.step->operands[0].import == apply)) {
    writer.add(apply, nullptr);
  } else if (is_at(CallFun) || is_at(CallImport)) {
    writer.add(place.function, place.step);
  }
}

}  // namespace

Term capture_raw_trace(Context& context) {
  Heap& heap = context.heap;
  const Machine& machine = *context.machine;
  const Exception& exception = machine.exception;
  size_t depth = std::max(backtrace_depth.load(std::memory_order_relaxed), 1U);  // as on OTP, never empty
  Term built = Term::nil();
  Term details = exception.details;
  const bool from_builtin = machine.builtin != nullptr && exception.shows_builtin;
  if (from_builtin) {
    const Term call = shown_call(heap, machine);
    built = exception.cause.is_none() ? heap.tuple(call) : heap.tuple(call, exception.cause);
    --depth;
  } else if (!exception.cause.is_none()) {  // only building a bitstring gives a cause without being a builtin
    details = error_info_list(heap, make_map(heap, "cause"_atom, exception.cause, "function"_atom,
                                             "format_bs_fail"_atom, "module"_atom, "erl_erts_errors"_atom));
  }
  RawTraceWriter writer(heap, depth, RawTraceWriter::Occasion::exception);
  if (is_refused_call(machine)) add_refused_call(context, writer);
  writer.add_frames(context.stack, is_in_called_builtin(context));
  const Term arguments = exception.arguments.is_none() ? Term::boolean(false) : exception.arguments;
  return writer.finish(exception.exception_class, built, arguments, details);
}

Term raw_trace_of(Heap& heap, Term exception_class, Term stacktrace) {
  return heap.tuple(exception_class, stacktrace, Term::boolean(false), Term::nil());
}

Term raw_trace_class(Term raw_trace) { return Tuple(raw_trace)[kClass]; }

Term raw_trace_with_class(Heap& heap, Term raw_trace, Term exception_class) {
  if (raw_trace_class(raw_trace).same_word(exception_class)) return raw_trace;
  const Term copy = heap.tuple_of(Tuple(raw_trace).elements());
  copy.words()[0] = raw_trace.words()[0];
  Tuple(copy).elements()[kClass] = exception_class;
  return copy;
}

std::vector<const Callable*> callables_in_raw_trace(Term term) {
  std::vector<const Callable*> callables;
  if (!term.is_tuple() || term.words()->header_extra() != kRawTraceMark) return callables;
  const Tuple raw(term);
  for (size_t index = kFirstFrame; index < raw.arity(); index += 2) {
    callables.push_back(raw[index].as_pointer<const Callable>());
  }
  return callables;
}

Term build_stacktrace(Heap& heap, Term raw_trace) {
  const Tuple raw(raw_trace);
  const Term given = raw[kBuiltEntries];
  const Term built = given.is_tuple() ? heap.list(builtin_entry(heap, Tuple(given))) : given;
  if (raw.arity() == kFirstFrame) return built;
  ListBuilder entries(heap);
  LocationWriter locations(heap);
  for (const Term entry : ListElements(built)) entries.push(entry);
  for (size_t index = kFirstFrame; index < raw.arity(); index += 2) {
    const auto& function = *raw[index].as_pointer<const Callable>();
    const bool is_first = index == kFirstFrame;
    const Term arguments = is_first && !raw[kArguments].is_false() ? raw[kArguments] : Term::small(function.arity);
    const Term location = locations.write(function, static_cast<uint32_t>(raw[index + 1].as_small()),
                                          is_first ? raw[kDetails] : Term::nil());
    entries.push(heap.tuple(function.module_name, function.name, arguments, location));
  }
  return entries.finish();
}

Term current_stacktrace(Context& context, Heap& heap, size_t depth) {
  RawTraceWriter writer(heap, depth, RawTraceWriter::Occasion::inspection);
  writer.add_frames(context.stack, /*in_first_builtin=*/true);
  return build_stacktrace(heap, writer.finish(Term::nil(), Term::nil(), Term::boolean(false), Term::nil()));
}

}  // namespace clause
