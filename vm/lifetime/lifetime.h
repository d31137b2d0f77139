// vm/lifetime/lifetime.h: what ports and files need at the start of the program, and the one sequence that ends it.
//
// Threads: start_ports() is for the main thread, and the rest for any.
//
// Every way out stops the schedulers, closes the ports, finishes changes to files, writes what files hold back and what
// was printed, waits for the ports' output, restores the terminal, ends the children that must not outlive the program,
// and then exits or dies by a signal. The ways differ only in how long they wait for a reader.
#pragma once

#include "ports/os_signals.h"

namespace clause {

// Called once, before any other thread exists. From then on halt_system() goes through that sequence.
void start_ports();

// Drops the output of ports, and waits only so long for the reader of printed text.
[[noreturn]] void halt_in_a_hurry(int status);

// Returns at once. The VM waits a second at most for readers, and dies by the signal.
void end_by_signal(ports::OsSignal signal);
bool is_ending_by_signal();

// However the VM comes to halt, it will die by this signal.
void set_fatal_signal(ports::OsSignal signal);

bool is_halting();

}  // namespace clause
