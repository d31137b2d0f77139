// vm/jit/emit/assembler.cpp: labels, parts, and putting the finished code in its place.
#include <cstdio>

#include "vm/execution/tiers.h"
#include "vm/jit/emit/code_buffer.h"
#include "vm/jit/ir/layout.h"

clause::jit::StandingGates clause_standing_gates;

namespace clause::jit {

void CodeBuffer::handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* /*origin*/) {
  if (error == asmjit::kErrorInvalidDisplacement) {
    is_too_long = true;
    return;
  }
  std::fprintf(stderr, "clause-vm: internal error in the JIT: %s\n", message);
  std::abort();
}

Assembler::Assembler(size_t most_frame_words) : buffer_(std::make_unique<CodeBuffer>()) {
  asmjit::CodeHolder& holder = buffer_->holder;
  buffer_->most_frame_words = most_frame_words;
  holder.init(asmjit::Environment::host());
  holder.setErrorHandler(buffer_.get());
  if (settings.dump_assembly) holder.setLogger(&buffer_->logger);
  buffer_->assembler = make_assembler(holder);
  buffer_->sections[0] = holder.textSection();
  holder.newSection(&buffer_->sections[1], ".cold", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1, 1);
  holder.newSection(&buffer_->sections[2], ".stubs", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1, 2);
}

Assembler::~Assembler() = default;

Assembler::Destination Assembler::Destination::through(Register pointer) {
  Destination destination{Label()};
  destination.pointer = pointer;
  return destination;
}

Label Assembler::make_label() { return {buffer_->assembler->newLabel().id()}; }

void Assembler::bind(Label label) { buffer_->assembler->bind(native(label)); }

Part Assembler::part() const { return buffer_->part; }

void Assembler::switch_to(Part part) {
  if (std::exchange(buffer_->part, part) != part)
    buffer_->assembler->section(buffer_->sections[static_cast<size_t>(part)]);
}

Spot Assembler::spot() const { return {buffer_->part, static_cast<uint32_t>(buffer_->assembler->offset())}; }

void Assembler::comment(const std::string& text) { buffer_->assembler->commentf("; %s", text.c_str()); }

size_t Assembler::offset_of(Spot spot) const {
  return buffer_->sections[static_cast<size_t>(spot.part)]->offset() + spot.offset;
}

size_t Assembler::offset_of(Label label) const { return buffer_->holder.labelOffsetFromBase(label.id); }

std::string Assembler::listing() const { return buffer_->logger.data(); }

CodeBlock Assembler::finish(size_t frame_words) {
  assert(frame_words <= buffer_->most_frame_words);
  asmjit::CodeHolder& holder = buffer_->holder;
  holder.flatten();
  if (holder.resolveUnresolvedLinks() != asmjit::kErrorOk || buffer_->is_too_long) return {};
  const size_t size = holder.codeSize();
  const CodeBlock block = allocate_code(size);
  if (block.writable == nullptr) return {};
  holder.relocateToBase(reinterpret_cast<uint64_t>(block.executable));
  {
    const WritingCode writing;
    holder.copyFlattenedData(block.writable, size);
    for (const Spot end : buffer_->frame_sizes) {
      patch_frame_size(block.writable + offset_of(end), frame_words * kWordBytes, *buffer_);
    }
    for (const auto& [end, target] : buffer_->transfers) {
      patch_transfer(block.writable + offset_of(end),
                     static_cast<const uint8_t*>(target) - (block.executable + offset_of(end)));
    }
  }
  flush_code(block.executable, size);
  return block;
}

}  // namespace clause::jit
