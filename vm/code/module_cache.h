// vm/code/module_cache.h: lowers each .beam file once, and keeps the result in the user's cache, by its contents.
//
// Threads: any.
#pragma once

#include <vector>

#include "bytecode/bytes.h"
#include "bytecode/coverage.h"

namespace clause {

// Gives what lower_and_check() does. Code that counts for coverage is not kept. Throws bytecode::FormatError.
std::vector<uint8_t> lower_through_cache(bytecode::Bytes beam, bytecode::Coverage& coverage);

}  // namespace clause
