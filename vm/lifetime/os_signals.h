// vm/lifetime/os_signals.h: what the VM does on each signal of the operating system. docs/ports.md has the table.
//
// Threads: signals are acted on by the signal thread, or for SIGCHLD the I/O thread.
#pragma once

namespace clause {

// Called once by the main thread, before any other thread exists.
void take_os_signals();

}  // namespace clause
