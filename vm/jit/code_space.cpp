#include "vm/jit/code_space.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "vm/support/address_space.h"
#include "vm/support/log.h"

namespace clause::jit {
namespace {

constexpr size_t kMostCodeBytes = size_t{1} << 29;
constexpr size_t kAlignment = 32;
constexpr size_t kBytesPerSite = 5;                                         // at least: each follows a call instruction
constexpr size_t kAddressesPerCodeByte = 3 + sizeof(Site) / kBytesPerSite;  // two mappings, the index, and the sites

class CodeSpace {
public:
  CodeSpace() {
    if (!map_twice()) {
      log_debug("the system gives no executable memory, so everything is interpreted");
      used_ = size_;
      return;
    }
    site_table.code_start = reinterpret_cast<uint64_t>(executable_);
    site_table.index_by_granule =
        static_cast<uint32_t*>(reserve_address_space(size_ / SiteTable::kGranuleBytes * sizeof(uint32_t)));
    site_table.sites = static_cast<Site*>(reserve_address_space(size_ / kBytesPerSite * sizeof(Site)));
  }

  CodeBlock allocate(size_t bytes) {
    const std::lock_guard lock(mutex_);
    bytes = (bytes + kAlignment) / kAlignment * kAlignment;
    if (size_ - used_ < bytes) return {};
    const size_t offset = std::exchange(used_, used_ + bytes);
    return {static_cast<uint8_t*>(writable_) + offset, static_cast<const uint8_t*>(executable_) + offset};
  }

  void add(std::span<const std::pair<const void*, Site>> sites) {
    const std::lock_guard lock(mutex_);
    Copies copies;
    for (const auto& [address, site] : sites) {
      site_table.sites[site_count_] = site;
      site_table.sites[site_count_].origin = keep(site.origin, copies);
      const uint64_t offset = reinterpret_cast<uint64_t>(address) - site_table.code_start;
      site_table.index_by_granule[offset / SiteTable::kGranuleBytes] = site_count_++;
    }
  }

private:
  using Copies = std::unordered_map<const Origin*, const Origin*>;

  // Anonymous memory, unlike the file behind asmjit's dual mapping, needs no descriptor and can be named for perf.
  bool map_twice() {
    writable_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (writable_ == MAP_FAILED) return false;
    executable_ = mremap(writable_, 0, size_, MREMAP_MAYMOVE);  // from a size of zero, it maps the same pages again
    return executable_ != MAP_FAILED && mprotect(executable_, size_, PROT_READ | PROT_EXEC) == 0;
  }

  // Recurses only as deep as inlining goes.
  const Origin* keep(const Origin* origin, Copies& copies) {
    if (origin == nullptr) return nullptr;
    if (const auto found = copies.find(origin); found != copies.end()) return found->second;
    const Origin* caller = keep(origin->caller, copies);
    return copies[origin] = &origins_.emplace_back(Origin{origin->function, origin->step, caller});
  }

  const size_t size_ = affordable_count(kMostCodeBytes, kAddressesPerCodeByte, 8);
  std::mutex mutex_;
  void* writable_ = nullptr;
  void* executable_ = nullptr;
  size_t used_ = 0;
  uint32_t site_count_ = 0;
  std::deque<Origin> origins_;
};

CodeSpace& code_space() {
  static auto* const space = new CodeSpace;
  return *space;
}

}  // namespace

CodeBlock allocate_code(size_t bytes) { return code_space().allocate(bytes); }

void add_sites(std::span<const std::pair<const void*, Site>> sites_by_return_address) {
  code_space().add(sites_by_return_address);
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
