// bytecode/disassembler.h: modules and instructions as text, for people. Any thread. All throw FormatError.
#pragma once

#include <string>

#include "bytecode/module_image.h"

namespace clause::bytecode {

// One line, without its end: "IsType @7, x0, cons".
std::string describe_instruction(const ModuleImage& module, const FunctionBody& body, uint32_t index);
std::string disassemble_function(const ModuleImage& module, uint32_t index);
std::string disassemble_module(const ModuleImage& module);

}  // namespace clause::bytecode
