// vm/jit/emit/code_buffer.h: the state of an Assembler, which its shared part and a processor's part both use.
//
// Threads: the one that is compiling.
#pragma once

#include <asmjit/core.h>

#include <vector>

#include "vm/jit/emit/assembler.h"

namespace clause::jit {

struct CodeBuffer final : asmjit::ErrorHandler {
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  asmjit::CodeHolder holder;
  asmjit::StringLogger logger;
  std::unique_ptr<asmjit::BaseAssembler> assembler;
  asmjit::Section* sections[3] = {};  // by Part
  Part part = Part::hot;
  size_t most_frame_words = 0;
  bool is_too_long = false;  // for some branch to reach

  // The ends of the instructions that are completed last.
  std::vector<Spot> frame_sizes;
  std::vector<std::pair<Spot, const void*>> transfers;
};

inline asmjit::Label native(Label label) { return asmjit::Label(label.id); }

// Each processor has these.
std::unique_ptr<asmjit::BaseAssembler> make_assembler(asmjit::CodeHolder& holder);
void patch_frame_size(uint8_t* end, size_t bytes, const CodeBuffer& buffer);
void patch_transfer(uint8_t* end, ptrdiff_t distance_from_end);

}  // namespace clause::jit
