// vm/code/constant_check.h: checks what bytecode/ cannot, since it takes building terms.
//
// A module's constants are decoded at first use, when all that can be done about a bad one is to halt. A .beam file has
// no checksum, so whatever is lowered from one comes here first.
// Threads: any.
#pragma once

#include "bytecode/module_image.h"

namespace clause {

// Every atom must be UTF-8, and every literal a term. Interns the atoms. Throws bytecode::FormatError.
void check_constants(const bytecode::ModuleImage& image);

// bytecode::lower_beam(), then check_constants().
std::vector<uint8_t> lower_and_check(bytecode::Bytes beam, bytecode::Coverage* coverage = nullptr);

}  // namespace clause
