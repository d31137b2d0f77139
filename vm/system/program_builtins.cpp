// vm/system/program_builtins.cpp: the builtins that tell init what to run, and those that end the VM.
//
// Threads: any scheduler.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "ports/doomed_group.h"
#include "vm/code/archive_builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/exec/builtin.h"
#include "vm/files/packed_tree.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

constexpr int kMessageStatus = 1;
constexpr int kFlushTimeoutStatus = 255;

Result main_module(Context& /*context*/) { return intern(program().property("main")); }

Result program_path(Context& context) { return make_binary(context.heap, program().path); }

Result arguments(Context& context) {
  ListBuilder list(context.heap);
  for (const std::string& argument : program().arguments) list.push(make_binary(context.heap, argument));
  return list.finish();
}

Result property(Context& context, Atom name) {
  return string_from_utf8(context.heap, program().property(atom_text(name)));
}

Result root(Context& context) { return string_from_utf8(context.heap, kPackedRoot); }

// Output is dropped, but a child that was opened with kill_on_close is still not left behind.
[[noreturn]] void exit_without_flushing(int status) {
  ports::DoomedGroup::end_all_and_wait();
  _exit(status);
}

Result halt(Context& /*context*/, Natural status, Boolean flush) {
  if (flush.value) halt_system(static_cast<int>(status.value));
  exit_without_flushing(static_cast<int>(status.value));
}

Result halt_with_message(Context& /*context*/, Binary message) {
  prepare_to_halt();
  static_cast<void>(std::fwrite(message.data(), 1, message.size(), stderr));
  _exit(kMessageStatus);
}

Result abort(Context& /*context*/) { std::abort(); }

// The schedulers have stopped while output is flushed, so the limit needs a thread of its own.
Result limit_halt(Context& /*context*/, Natural milliseconds) {
  std::thread([limit = std::chrono::milliseconds(milliseconds.value)] {
    std::this_thread::sleep_for(limit);
    exit_without_flushing(kFlushTimeoutStatus);
  }).detach();
  return "ok"_atom;
}

// Every request of module io asks this, so it is a builtin: that spares a program the loading of net_kernel.
Result dflag_unicode_io(Context& /*context*/, Checked<&Term::is_pid> /*server*/) { return Term::boolean(true); }

Result warning_map(Context& /*context*/) { return "warning"_atom; }

constexpr Builtin kBuiltins[] = {
    archive_builtin<main_module>("clause_system", "main_module"),
    builtin<program_path>("clause_system", "program_path"),
    builtin<arguments>("clause_system", "arguments"),
    archive_builtin<property>("clause_system", "property"),
    builtin<root>("clause_system", "root"),
    builtin<halt>("clause_system", "halt"),
    builtin<halt_with_message>("clause_system", "halt_with_message"),
    builtin<abort>("clause_system", "abort"),
    builtin<limit_halt>("clause_system", "limit_halt"),
    builtin<dflag_unicode_io>("net_kernel", "dflag_unicode_io"),
    builtin<warning_map>("error_logger", "warning_map"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
