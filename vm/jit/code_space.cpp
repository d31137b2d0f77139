// vm/jit/code_space.cpp: allocates native code, and keeps each module's code and sites until it is freed.
#include "vm/jit/code_space.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "vm/support/address_space.h"
#include "vm/support/log.h"
#include "vm/support/range_allocator.h"

namespace clause::jit {
namespace {

constexpr size_t kMostCodeBytes = size_t{1} << 29;
constexpr size_t kAlignment = 32;
constexpr size_t kShadowPerCodeByte = sizeof(void*) / SiteTable::kGranuleBytes;
constexpr size_t kAddressesPerCodeByte = 2 + kShadowPerCodeByte;  // with the two mappings

class CodeSpace {
public:
  CodeSpace() : is_mapped_(map_twice()) {
    if (!is_mapped_) {
      log_debug("the system gives no executable memory, so everything is interpreted");
      return;
    }
    site_table.code_start = reinterpret_cast<uint64_t>(executable_);
    site_table.by_granule = static_cast<const Site**>(reserve_address_space(size_ * kShadowPerCodeByte));
  }

  CodeBlock allocate(size_t bytes) {
    bytes = (bytes + kAlignment) / kAlignment * kAlignment;
    const std::optional<size_t> offset = is_mapped_ ? allocator_.allocate(bytes) : std::nullopt;
    if (!offset) return {};
    return {static_cast<uint8_t*>(writable_) + *offset, static_cast<const uint8_t*>(executable_) + *offset, bytes};
  }

  void free(const CodeBlock& block) {
    allocator_.free(static_cast<size_t>(block.writable - static_cast<uint8_t*>(writable_)), block.bytes);
  }

private:
  // Anonymous memory, unlike the file behind asmjit's dual mapping, needs no descriptor and can be named for perf.
  bool map_twice() {
    writable_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (writable_ == MAP_FAILED) return false;
    executable_ = mremap(writable_, 0, size_, MREMAP_MAYMOVE);  // from a size of zero, it maps the same pages again
    return executable_ != MAP_FAILED && mprotect(executable_, size_, PROT_READ | PROT_EXEC) == 0;
  }

  const size_t size_ = affordable_count(kMostCodeBytes, kAddressesPerCodeByte, 8);
  RangeAllocator allocator_{size_};
  void* writable_ = nullptr;
  void* executable_ = nullptr;
  const bool is_mapped_;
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
  for (const auto& compiled : owned.mapped()) code_space().free(compiled->block);
}

void name_for_perf(const void* start, size_t bytes, const std::string& name) {
  static const int map = [] {
    const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
    unlink(path.c_str());
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0) log_warning("cannot create " + path);
    return descriptor;
  }();
  if (map >= 0) dprintf(map, "%lx %zx %s\n", reinterpret_cast<uintptr_t>(start), bytes, name.c_str());
}

}  // namespace clause::jit
