// vm/lifetime/program_files.h: lets the program go on when a file that it runs from is overwritten.
//
// Threads: the main thread, before any other exists.
#pragma once

#include <string>

#include "ports/mapped_file.h"

namespace clause {

// Each names a file whose bytes stay mapped until the VM ends. Call them before start_ports().
void guard_program_file(const std::string& path, const ports::MappedFile& file);
void guard_library_file(const std::string& path, const ports::MappedFile& file);

// For start_ports(), once signals are taken.
void start_guarding_files();

}  // namespace clause
