// ports/output_stream.h: the ordered, buffered writer of inherited descriptors, shared by io, display and fd ports.
//
// Threads: any thread may call anything here, and only the functions for the exit wait. Observers and callbacks are
// called with no lock held, either on a thread of the blocking pool or from within any call made here.
// Invariants:
//   1. Bytes come out in the order they were accepted. Descriptors that lead to the same file (as after 2>&1) share
//      one queue, so this holds between them too.
//   2. A descriptor's blocking mode is never changed, and it is never closed. A write that might block is made by the
//      blocking pool.
//   3. Other programs that write to the same file cut no printed line, if the system can write it in one piece.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace clause::ports {

// Learns the fate of the bytes given to write_output().
class OutputObserver {
public:
  virtual ~OutputObserver() = default;
  virtual void written(size_t bytes) = 0;
  // Everything that this observer still had queued has been dropped.
  virtual void failed(int error) = 0;
};

struct PrintResult {
  int error = 0;         // The errno with which earlier printed text was lost. This text was then not accepted.
  bool crowded = false;  // So much is queued that the printer should pause until when_output_written().
  size_t queued = 0;
};

// Buffers text from io or erlang:display. If its reader turns out to have gone, the text is dropped and SIGPIPE is
// reported to the signal thread.
PrintResult print_output(int descriptor, std::string_view text);

// The same for a printer that cannot be told of a failure, which is then kept for the next that can. Gives the bytes
// that are queued.
size_t print_output_regardless(int descriptor, std::string_view text);

// Starts writing a port's bytes at once, behind whatever is queued.
void write_output(int descriptor, std::string bytes, std::shared_ptr<OutputObserver> observer);

// Drops what the observer has queued, and interrupts a write of it that is blocked.
void discard_output(int descriptor, const OutputObserver& observer);

// Calls `then` once everything accepted so far for this descriptor has been written or has failed.
void when_output_written(int descriptor, std::function<void()> then);

// Starts writing all buffered text, and says whether all of it is out. One atomic load when nothing is queued.
// A scheduler calls this before it sleeps.
bool flush_output();

// As flush_output(), for text that has waited a few milliseconds. A scheduler calls this between time slices.
void flush_stale_output();

// Calls `then` once all text printed so far is out, so that a child started by it cannot overtake that text.
// Needed only if flush_output() returned false.
void flush_output_before_child(std::function<void()> then);

// Whether printed text has met a closed pipe.
bool has_reader_gone();

// Writes everything queued, ports' bytes included, and waits for it, though no longer than `patience` if that is given.
// Returns the errno with which printed text was lost, if print_output() has not reported it; else 0.
int flush_output_at_exit(std::optional<std::chrono::milliseconds> patience = std::nullopt);

// The same for printed text alone, whose printers were told that it is out. The wait for it is limited.
int flush_printed_text_at_exit();

}  // namespace clause::ports
