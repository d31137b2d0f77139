// tools/clause/pack/code_signature.cpp: a list of blobs that holds one code directory, as linkers write it. Numbers are
// big-endian.
#include "tools/clause/pack/code_signature.h"

#include <openssl/sha.h>

#include <algorithm>

namespace clause::pack {

namespace {

constexpr uint32_t kListMagic = 0xfade0cc0, kDirectoryMagic = 0xfade0c02;
constexpr uint32_t kVersion = 0x20400;
constexpr uint32_t kAdHoc = 0x2, kMadeByLinker = 0x20000;  // The second lets codesign replace it without --force.
constexpr uint8_t kSha256 = 2, kPageBits = 12;
constexpr size_t kPageBytes = size_t{1} << kPageBits;
constexpr size_t kListBytes = 20, kDirectoryBytes = 88;

size_t pages_in(size_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes; }

}  // namespace

size_t size_of_signature(size_t file_size, std::string_view name) {
  return kListBytes + kDirectoryBytes + name.size() + 1 + pages_in(file_size) * SHA256_DIGEST_LENGTH;
}

std::vector<uint8_t> ad_hoc_signature(bytecode::Bytes file, std::string_view name, uint64_t code_bytes) {
  std::vector<uint8_t> out;
  const auto put = [&](size_t width, std::initializer_list<uint64_t> numbers) {
    for (const uint64_t number : numbers) {
      for (size_t byte = width; byte-- > 0;) out.push_back(static_cast<uint8_t>(number >> 8 * byte));
    }
  };
  const size_t size = size_of_signature(file.size(), name);
  put(4, {kListMagic, size, /*blobs=*/1, /*slot=*/0, /*offset=*/kListBytes});

  put(4, {kDirectoryMagic, size - kListBytes, kVersion, kAdHoc | kMadeByLinker});
  put(4, {/*offset of hashes=*/kDirectoryBytes + name.size() + 1, /*offset of name=*/kDirectoryBytes});
  put(4, {/*other hashes=*/0, pages_in(file.size()), file.size()});
  put(1, {SHA256_DIGEST_LENGTH, kSha256, /*platform=*/0, kPageBits});
  put(4, {/*unused=*/0, /*scatter=*/0, /*team=*/0, /*unused=*/0});
  put(8, {/*size beyond 4 GB=*/0, /*start of code=*/0, code_bytes, /*is the main program=*/1});
  out.insert(out.end(), name.begin(), name.end());
  out.push_back(0);

  for (size_t start = 0; start < file.size(); start += kPageBytes) {
    out.resize(out.size() + SHA256_DIGEST_LENGTH);
    SHA256(&file[start], std::min(kPageBytes, file.size() - start), &out[out.size() - SHA256_DIGEST_LENGTH]);
  }
  return out;
}

}  // namespace clause::pack
