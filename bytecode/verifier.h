// bytecode/verifier.h: checks that a decoded function is well formed. Any thread.
//
// Afterwards every operand suits its role, every index is inside its table, and control cannot leave the function's
// instructions. Types are not checked: like OTP, Clause trusts the compiler to test a value before taking it apart.
#pragma once

#include "bytecode/module_image.h"

namespace clause::bytecode {

inline constexpr uint32_t kMostArguments = 255;
inline constexpr uint32_t kMostSlots = 1024;

// Throws FormatError.
void verify(const ModuleImage& module, const FunctionBody& body);

bool is_valid_constant(const ModuleImage& module, Operand operand);

}  // namespace clause::bytecode
