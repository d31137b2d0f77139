// vm/nif/crash_report.cpp: describes a fault.
//
// Threads: this runs on the thread that faults, perhaps in the middle of malloc, so it takes no memory.
#include "vm/nif/crash_report.h"

#include <array>
#include <mutex>

#include "ports/output_stream.h"
#include "vm/execution/frames.h"
#include "vm/nif/calls.h"
#include "vm/nif/library.h"
#include "vm/process/process.h"
#include "vm/scheduler/scheduler.h"

namespace clause::nif {
namespace {

constinit std::atomic<bool> is_line_taken{false};
constinit std::array<char, 2048> line{};

FunctionName name_of(const Callable& function) { return {function.module_name, function.name, function.arity}; }

template <class... Arguments>
void append(const char* format, Arguments... arguments) {
  const size_t used = std::strlen(line.data());
  std::snprintf(line.data() + used, line.size() - used, format, arguments...);
}

void append_name(const char* before, const FunctionName& function) {
  if (function.module.is_none()) return;
  append("%s%s:%s/%u", before, atom_text(function.module).data(), atom_text(function.name).data(), function.arity);
}

const char* describe(const char* fault) {
  if (ForeignCall::current() == nullptr || is_line_taken.exchange(true)) return nullptr;
  const ErlNifEnv& environment = *ForeignCall::current();
  Scheduler::stop_all();
  append("clause-vm: %s", fault);
  if (const Nif* nif = nif_of(environment); nif != nullptr || DescribedCall::current != nullptr) {
    const CallNames names = nif != nullptr ? caller_of(*environment.process, *nif) : *DescribedCall::current;
    append_name(" in the NIF ", names.nif);
    append_name(", called by ", names.caller);
  } else if (environment.library != nullptr) {
    append(" in a callback of the NIF library of module %s", atom_text(environment.library->module).data());
  }
  append("%s", "\n");
  return line.data();
}

}  // namespace

CallNames caller_of(Process& process, const Nif& nif) {
  for (Frame frame(process.stack.pointer); !frame.is_bottom(); frame = frame.caller()) {
    const Origin interpreted{frame.is_interpreted() ? frame.interpreted().routine->function : nullptr};
    for (const Origin* origin = frame.is_native() ? frame.site().origin : &interpreted; origin != nullptr;
         origin = origin->caller) {
      if (origin->function == nullptr || origin->function == &nif.function) continue;
      return {name_of(nif.function), name_of(*origin->function)};
    }
  }
  return {name_of(nif.function)};
}

void start_reporting_crashes() {
  static std::once_flag once;
  std::call_once(once, [] { report_faults({describe, [] { ports::flush_printed_text_at_exit(); }}); });
}

}  // namespace clause::nif
