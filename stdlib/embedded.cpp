// stdlib/embedded.cpp: finds the packed library, which the build places in the program's read-only data.
#include "stdlib/embedded.h"

extern "C" const uint8_t clause_library_begin[], clause_library_end[];

namespace clause {

bytecode::Bytes embedded_library() { return {clause_library_begin, clause_library_end}; }

}  // namespace clause
