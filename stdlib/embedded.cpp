// stdlib/embedded.cpp: places the packed library, whose path the build gives, in the program's read-only data.
#include "stdlib/embedded.h"

asm(".pushsection .rodata\n"
    ".balign 16\n"
    "clause_library_begin:\n"
    ".incbin \"" CLAUSE_LIBRARY_FILE
    "\"\n"
    "clause_library_end:\n"
    ".popsection\n");

extern "C" __attribute__((visibility("hidden"))) const uint8_t clause_library_begin[], clause_library_end[];

namespace clause {

bytecode::Bytes embedded_library() { return {clause_library_begin, clause_library_end}; }

}  // namespace clause
