// vm/jit/code_space.cpp: allocates native code, and keeps each module's code and sites until it is freed.
#include "vm/jit/code_space.h"

#include <mutex>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "ports/descriptors.h"
#include "ports/file_calls.h"
#include "ports/this_program.h"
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
constexpr size_t kShadowPerCodeByte = sizeof(void*) / SiteTable::kGranuleBytes;
constexpr size_t kAddressesPerCodeByte = 2 + kShadowPerCodeByte;  // with the two mappings

class CodeSpace {
public:
  CodeSpace() {
    if (!memory_) {
      log_debug("the system gives no executable memory, so everything is interpreted");
      return;
    }
    site_table.code_start = reinterpret_cast<uint64_t>(memory_->executable);
    site_table.by_granule = static_cast<const Site**>(shadow_.emplace(size_ * kShadowPerCodeByte).start());
  }

  CodeBlock allocate(size_t bytes) {
    bytes = (bytes + kAlignment) / kAlignment * kAlignment;
    const std::optional<size_t> offset = memory_ ? allocator_.allocate(bytes) : std::nullopt;
    if (!offset) return {};
    shadow_->use_up_to((*offset + bytes) * kShadowPerCodeByte);
    if (memory_->commit(*offset, bytes)) return {memory_->writable + *offset, memory_->executable + *offset, bytes};
    allocator_.free(*offset, bytes);
    return {};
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

struct Owners {
  std::mutex mutex;
  std::unordered_map<const Module*, std::vector<std::unique_ptr<CompiledFunction>>> functions;
};

Owners& owners() {
  static auto* const all = new Owners;
  return *all;
}

using OriginCopies = std::unordered_map<const Origin*, const Origin*>;

// Recurses only as deep as inlining goes.
const Origin* copy_origin(const Origin* origin, CompiledFunction& compiled, OriginCopies& copies) {
  if (origin == nullptr) return nullptr;
  if (const auto found = copies.find(origin); found != copies.end()) return found->second;
  const Origin* caller = copy_origin(origin->caller, compiled, copies);
  return copies[origin] = &compiled.origins.emplace_front(Origin{origin->function, origin->step, caller});
}

}  // namespace

CodeBlock allocate_code(size_t bytes) { return code_space().allocate(bytes); }

void free_code(const CodeBlock& block) { code_space().free(block); }

void keep_compiled(const Module& owner, std::unique_ptr<CompiledFunction> compiled) {
  OriginCopies copies;
  for (auto& [return_address, site] : compiled->sites) {
    site.origin = copy_origin(site.origin, *compiled, copies);
    site.modules = &compiled->modules;
    const uint64_t offset = reinterpret_cast<uint64_t>(return_address) - site_table.code_start;
    site_table.by_granule[offset / SiteTable::kGranuleBytes] = &site;
  }
  const std::lock_guard lock(owners().mutex);
  owners().functions[&owner].push_back(std::move(compiled));
}

void free_code_of(const Module& owner) {
  const std::lock_guard lock(owners().mutex);
  const auto owned = owners().functions.extract(&owner);
  if (owned.empty()) return;
  for (const auto& compiled : owned.mapped()) free_code(compiled->block);
}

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
