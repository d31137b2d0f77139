// ports/file_calls.cpp: what is built on the systems' calls in the same way everywhere.
//
// Threads: any.
#include "ports/file_calls.h"

#include <array>
#include <cerrno>
#include <random>

#include "ports/descriptors.h"

namespace clause::ports {

int write_fully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const int64_t count = system::write_once(descriptor, bytes);
    if (count < 0) return errno;
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  return 0;
}

int read_to_end(int descriptor, std::vector<uint8_t>& bytes) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  std::array<char, size_t{64} << 10> piece;  // NOLINT(*-member-init): filled by the read
  while (bytes.size() <= kMostBytes) {
    const int64_t count = system::read_once(descriptor, piece);
    if (count <= 0) return count == 0 ? 0 : errno;
    const auto* const first = reinterpret_cast<const uint8_t*>(piece.data());
    bytes.insert(bytes.end(), first, first + count);
  }
  return EFBIG;
}

std::string random_name() {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz012345";
  std::random_device source;
  uint64_t bits = uint64_t{source()} << 32 | source();
  std::string name;
  for (; name.size() < 12; bits /= kLetters.size()) name += kLetters[bits % kLetters.size()];
  return name;
}

int write_new_file(const std::string& path, std::string_view contents) {
  UniqueDescriptor file;
  if (const int error = system::open_file(path, {.write = true, .exclusive = true, .is_private = true}, file)) {
    return error;
  }
  const int error = write_fully(file.get(), contents);
  file.reset();
  if (error != 0) delete_file(path);
  return error;
}

}  // namespace clause::ports
