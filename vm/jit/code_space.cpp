// vm/jit/code_space.cpp: allocates native code, with the table of sites that shadows it.
#include "vm/jit/code_space.h"

#include <sstream>
#include <utility>

#include "ports/descriptors.h"
#include "ports/file_calls.h"
#include "ports/this_program.h"
#include "vm/execution/site.h"
#include "vm/support/address_space.h"
#include "vm/support/log.h"
#include "vm/support/range_allocator.h"

namespace clause::jit {
namespace {

#if defined(__aarch64__)
constexpr size_t kMostCodeBytes = size_t{1} << 27;  // as far as a branch reaches
#else
constexpr size_t kMostCodeBytes = size_t{1} << 29;
#endif
constexpr size_t kAlignment = 32;
static_assert(kAlignment % SiteTable::kGranuleBytes == 0, "the sites of a granule are of one function");
constexpr size_t kAddressesPerCodeByte = 3;  // for the two mappings and the shadow

size_t shadow_bytes(size_t code_bytes) { return code_bytes / SiteTable::kGranuleBytes * sizeof(void*); }

class CodeSpace {
public:
  CodeSpace() {
    if (!memory_) {
      log_debug("the system gives no executable memory, so everything is interpreted");
      return;
    }
    site_table.code_start = reinterpret_cast<uint64_t>(memory_->executable);
    site_table.by_granule = static_cast<const PlacedSite**>(shadow_.emplace(shadow_bytes(size_)).start());
  }

  CodeBlock allocate(size_t bytes) {
    bytes = (bytes + kAlignment) / kAlignment * kAlignment;
    const std::optional<size_t> offset = memory_ ? allocator_.allocate(bytes) : std::nullopt;
    if (!offset) return {};
    shadow_->use_up_to(shadow_bytes(*offset + bytes));
    if (memory_->commit(*offset, bytes)) return {memory_->writable + *offset, memory_->executable + *offset, bytes};
    allocator_.free(*offset, bytes);
    return {};
  }

  std::span<const uint8_t> range() const {
    return memory_ ? std::span(memory_->executable, size_) : std::span<const uint8_t>();
  }
  void free(const CodeBlock& block) { allocator_.free(offset_of(block), block.bytes); }

private:
  size_t offset_of(const CodeBlock& block) const { return static_cast<size_t>(block.writable - memory_->writable); }

  const size_t size_ = affordable_count(kMostCodeBytes, kAddressesPerCodeByte, 8);
  RangeAllocator allocator_{size_};
  const std::optional<ExecutableMemory> memory_ = ExecutableMemory::reserve(size_);
  std::optional<GrowingRange> shadow_;
};

CodeSpace& code_space() {
  static auto* const space = new CodeSpace;
  return *space;
}

}  // namespace

CodeBlock allocate_code(size_t bytes) { return code_space().allocate(bytes); }

void free_code(const CodeBlock& block) { code_space().free(block); }

std::span<const uint8_t> code_range() { return code_space().range(); }

void name_for_perf(const void* start, size_t bytes, const std::string& name) {
  static const int map = [] {
    const std::string path = "/tmp/perf-" + std::to_string(ports::system::process_id()) + ".map";
    ports::delete_file(path);
    ports::UniqueDescriptor file;
    const ports::OpenModes modes{.write = true, .append = true, .exclusive = true, .is_private = true};
    if (ports::system::open_file(path, modes, file) != 0) log_warning("cannot create " + path);
    return file.release();
  }();
  std::ostringstream line;
  line << std::hex << reinterpret_cast<uintptr_t>(start) << ' ' << bytes << ' ' << name << '\n';
  if (map >= 0) ports::write_fully(map, line.str());
}

}  // namespace clause::jit
