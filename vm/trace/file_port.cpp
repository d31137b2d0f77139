// vm/trace/file_port.cpp: stands for trace_file_drv, the driver behind dbg:trace_port(file, Name).
//
// Each command becomes a record: a zero byte, the size in four bytes, and the bytes. Unlike other drivers this one
// writes on the caller's thread, so a slow disk slows the traced process instead of filling memory.
// Threads: see port.h.
#include <cerrno>
#include <cstdio>

#include "ports/file_calls.h"
#include "vm/context/context.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/process/port_signals.h"

namespace clause::trace {
namespace {

constexpr std::string_view kPlainFileCommand = "trace_file_drv n ";

class FilePort final : public Port, private ports::Driver {
public:
  FilePort(std::string_view command, std::FILE* file) : command_(command), file_(file) {}

  ports::Driver& driver() override { return *this; }
  Term describe(Heap& heap) const override { return string_from_bytes(heap, command_); }
  bool flush() { return std::fflush(file_) == 0; }

private:
  bool deliver() override { return false; }
  uint64_t bytes_read() const override { return 0; }

  int write(std::string_view command) override {
    const size_t size = command.size();
    if (size > UINT32_MAX) return EMSGSIZE;
    const uint8_t header[] = {0, static_cast<uint8_t>(size >> 24), static_cast<uint8_t>(size >> 16),
                              static_cast<uint8_t>(size >> 8), static_cast<uint8_t>(size)};
    const bool is_written = std::fwrite(header, 1, sizeof header, file_) == sizeof header &&
                            std::fwrite(command.data(), 1, size, file_) == size;
    return is_written ? 0 : errno;
  }

  void close(ports::QueuedOutput /*queued*/, std::function<void()> done) override {
    std::fclose(file_);
    if (done) done();
  }

  const std::string command_;
  std::FILE* const file_;
};

}  // namespace

bool is_driver_command(std::string_view command) {
  return command.starts_with("trace_file_drv ") || command.starts_with("trace_ip_drv ");
}

Result open_driver(Context& context, std::string_view command) {
  if (!command.starts_with(kPlainFileCommand)) return fail("notsup"_atom);
  if (!has_room_for_port()) return system_limit();
  std::FILE* file = ports::system::create_stream(std::string(command.substr(kPlainFileCommand.size())));
  if (file == nullptr) return fail(posix_error(errno));
  const Term id = Port::create<FilePort>(command, file)->open_for(context.id);
  link_to_port(context, id);
  return id;
}

// The one operation is to flush, which gives [0] if it could.
Result control_driver(Context& context, Term port, Term operation) {
  const LockedPort locked(port);
  auto* const file = locked.as<FilePort>();
  if (file == nullptr || !operation.same_word(Term::small('f'))) return badarg();
  return context.heap.list(Term::small(file->flush() ? 0 : 1));
}

}  // namespace clause::trace
