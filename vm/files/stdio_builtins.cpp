// vm/files/stdio_builtins.cpp: the builtins behind the I/O servers, and the hook that flushes what they print.
//
// Threads: schedulers.

#include <algorithm>
#include <future>

#include "ports/descriptors.h"
#include "ports/output_stream.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/data/plain_format.h"
#include "vm/data/print.h"
#include "vm/files/file_terms.h"
#include "vm/process/messages.h"
#include "vm/scheduler/seeded.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

constexpr size_t kBytesPerReduction = 64;

// Holds up the scheduler, so that no process can tell how fast the reader is.
void wait_for_reader(int descriptor) {
  const auto written = std::make_shared<std::promise<void>>();
  const std::future<void> done = written->get_future();
  ports::when_output_written(descriptor, [written] { written->set_value(); });
  done.wait();
}

// The answer is an immediate.
Result await_written_then(Context& context, int descriptor, Term answer) {
  if (run_is_seeded) {
    wait_for_reader(descriptor);
    return answer;
  }
  ports::when_output_written(descriptor, [printer = context.id, answer] { reply_to(printer, answer); });
  return await_reply(context);
}

Result await_written(Context& context, StandardDescriptor descriptor) {
  return await_written_then(context, descriptor.number, "ok"_atom);
}

// A printer that is far ahead of its reader waits here, which bounds the memory that output takes.
Result print_text(Context& context, int descriptor, std::string_view text) {
  context.charge(text.size() / kBytesPerReduction);
  const ports::PrintResult result = ports::print_output(descriptor, text);
  if (result.error != 0) return error_tuple(context.heap, result.error);
  return result.crowded ? await_written_then(context, descriptor, "ok"_atom) : "ok"_atom;
}

Result print(Context& context, StandardDescriptor descriptor, Binary bytes) {
  return print_text(context, descriptor.number, bytes.text());
}

Result print_formatted(Context& context, StandardDescriptor descriptor, Term format, Term arguments) {
  const Term characters = format_plainly(context, format, arguments);
  std::string text;
  if (characters.is_none() || !append_chardata(text, characters)) return "unsupported"_atom;
  return print_text(context, descriptor.number, text);
}

// This is for debugging, and so makes its caller wait only when the reader is very far behind.
Result display_text(Context& context, int descriptor, std::string_view text) {
  constexpr size_t kMostQueuedBytes = size_t{4} << 20;
  context.charge(text.size());
  if (ports::print_output_regardless(descriptor, text) < kMostQueuedBytes) return Term::boolean(true);
  return await_written_then(context, descriptor, Term::boolean(true));
}

Result display(Context& context, Term term) {
  return display_text(context, ports::kStandardOutput, format_term(term) + '\n');
}

Result display_string_on(Context& context, Term device, Term string) {
  const auto text = is_binary(string) ? std::string(Binary(string).text()) : string_to_utf8(string);
  const bool to_output = device.same_word("stdout"_atom);
  if (!to_output && !device.same_word("stderr"_atom)) return context.error_with_cause("badarg"_atom, "device"_atom);
  if (!text) return badarg();
  return display_text(context, to_output ? ports::kStandardOutput : ports::kStandardError, *text);
}

Result display_string(Context& context, Term string) { return display_string_on(context, "stderr"_atom, string); }

Result split_line(Context& context, Binary bytes) {
  Heap& heap = context.heap;
  const size_t newline = bytes.text().find('\n');
  context.charge(std::min(newline, bytes.size()) / kBytesPerReduction);
  if (newline == std::string_view::npos) return "none"_atom;
  // The line is a copy, so that keeping it does not keep all that was read with it.
  const size_t length = newline > 0 && bytes.text()[newline - 1] == '\r' ? newline - 1 : newline;
  const NewBitstring line = allocate_binary(heap, length + 1);
  std::copy_n(bytes.data(), length, line.data);
  line.data[length] = '\n';
  return heap.tuple(line.term, sub_binary(heap, bytes.term(), newline + 1, bytes.size() - newline - 1));
}

constexpr Builtin kBuiltins[] = {
    builtin<print>("clause_stdio", "print"),
    builtin<print_formatted>("clause_stdio", "print_formatted"),
    builtin<await_written>("clause_stdio", "await_written"),
    builtin<display>("erlang", "display"),
    builtin<display_string>("erlang", "display_string"),
    builtin<display_string_on>("erlang", "display_string"),
    builtin<split_line>("clause_io_protocol", "split_line"),
};
const BuiltinTable table(kBuiltins);

bool add_hook() {
  add_idle_hook([] { ports::flush_output(); });
  return true;
}
[[maybe_unused]] const bool kHooked = add_hook();

}  // namespace
}  // namespace clause
