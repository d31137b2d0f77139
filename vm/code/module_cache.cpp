// vm/code/module_cache.cpp: an entry is a module's image, followed by a checksum of it.
#include "vm/code/module_cache.h"

#include <xxhash.h>

#include <cstring>

#include "ports/this_program.h"
#include "vm/code/code_files.h"
#include "vm/code/constant_check.h"
#include "vm/support/user_cache.h"

namespace clause {
namespace {

constexpr size_t kMostEntries = 20'000;

// Another build of the VM may lower a module in another way. Any new build or installation changes these.
uint64_t identity_of_vm() {
  ports::FileInfo info;
  ports::read_status(ports::system::own_executable_alias(), ports::Links::follow, info);
  const uint64_t identity[] = {info.size, static_cast<uint64_t>(info.exactly_modified)};
  return XXH3_64bits(identity, sizeof identity);
}

bool strip_checksum(std::vector<uint8_t>& entry) {
  uint64_t checksum = 0;
  if (entry.size() < sizeof checksum) return false;
  std::memcpy(&checksum, entry.data() + entry.size() - sizeof checksum, sizeof checksum);
  entry.resize(entry.size() - sizeof checksum);
  return checksum == XXH3_64bits(entry.data(), entry.size());
}

}  // namespace

std::vector<uint8_t> lower_through_cache(bytecode::Bytes beam, bytecode::Coverage& coverage) {
  if (coverage.mode != bytecode::CoverageMode::none) return lower_and_check(beam, &coverage);
  static const uint64_t kSeed = identity_of_vm();
  static const auto* const kCache = new UserCache("modules", kMostEntries);
  const XXH128_hash_t hash = XXH3_128bits_withSeed(beam.data(), beam.size(), kSeed);
  const std::string key = std::to_string(hash.high64) + '-' + std::to_string(hash.low64);
  if (auto entry = read_code_file(kCache->file_of(key)); entry && strip_checksum(*entry)) return std::move(*entry);

  std::vector<uint8_t> image = lower_and_check(beam, &coverage);
  if (coverage.mode != bytecode::CoverageMode::none) return image;
  const size_t size = image.size();
  const uint64_t checksum = XXH3_64bits(image.data(), size);
  image.resize(size + sizeof checksum);
  std::memcpy(image.data() + size, &checksum, sizeof checksum);
  kCache->store(key, image);
  image.resize(size);
  return image;
}

}  // namespace clause
