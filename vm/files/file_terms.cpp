// vm/files/file_terms.cpp: arguments and results of the file builtins.
//
// Threads: any, each with its own heap.
#include "vm/files/file_terms.h"

#include <algorithm>
#include <cstring>

#include "vm/code/code_files.h"
#include "vm/code/library.h"
#include "vm/data/bitstrings.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/system_names.h"
#include "vm/memory/memory_limit.h"

namespace clause {
namespace {

constexpr size_t kLeastCapacity = 4096;

Term type_atom(ports::FileType type) {
  switch (type) {
    case ports::FileType::regular: return "regular"_atom;
    case ports::FileType::directory: return "directory"_atom;
    case ports::FileType::symlink: return "symlink"_atom;
    case ports::FileType::device: return "device"_atom;
    default: return "other"_atom;
  }
}

Term access_atom(const ports::FileInfo& info) {
  if (info.readable) return info.writable ? "read_write"_atom : "read"_atom;
  return info.writable ? "write"_atom : "none"_atom;
}

}  // namespace

std::optional<std::string> file_name(Term name) {
  std::optional<std::string> bytes =
      is_binary(name) ? std::string(Binary(name).text()) : name_to_bytes(name, AtomsInString::spelled_out);
  if (!bytes || bytes->find('\0') != std::string::npos) return std::nullopt;
  respell_packed_path(*bytes);
  if (file_name_observer != nullptr) file_name_observer(*bytes);
  return bytes;
}

Term status_term(Heap& heap, int error) {
  if (error == ports::kWouldBlock) return Term::none();
  return error == 0 ? "ok"_atom : error_tuple(heap, error);
}

Term file_info_term(Heap& heap, const ports::FileInfo& info) {
  const Term record =
      heap.tuple("file_info"_atom, make_unsigned(heap, info.size), type_atom(info.type), access_atom(info),
                 make_integer(heap, info.accessed), make_integer(heap, info.modified), make_integer(heap, info.changed),
                 Term::small(info.mode), make_unsigned(heap, info.links), make_unsigned(heap, info.device),
                 make_unsigned(heap, info.special_device), make_unsigned(heap, info.inode), Term::small(info.user),
                 Term::small(info.group));
  return heap.tuple("ok"_atom, record);
}

void BinaryReader::reserve(size_t capacity) {
  std::shared_ptr<Buffer> larger = hold_buffer(Buffer::create(capacity));
  if (size_ > 0) std::memcpy(larger->data(), buffer_->data(), size_);
  buffer_ = std::move(larger);
  capacity_ = capacity;
}

int BinaryReader::read(ports::OpenFile& file, ports::Patience patience) {
  constexpr size_t kTrustedLimit = size_t{1} << 20;
  while (size_ < limit_) {
    if (size_ == capacity_) {
      // One byte more than the file holds lets its end show without another buffer.
      const size_t expected = limit_ <= kTrustedLimit ? limit_ : file.initial_size() + 1;
      const size_t capacity = std::min(limit_, std::max({expected, 2 * capacity_, kLeastCapacity}));
      if (patience == ports::Patience::none && capacity > kTrustedLimit) return ports::kWouldBlock;
      if (!allocation_fits(capacity)) return ENOMEM;
      reserve(capacity);
    }
    const std::span<uint8_t> out(buffer_->data(), capacity_);
    const int error =
        offset_ == kAtPosition ? file.read(out, size_, patience) : file.read_at(offset_, out, size_, patience);
    if (error != 0 || size_ < capacity_) return error;
  }
  return 0;
}

int BinaryReader::read_some(ports::OpenFile& file, ports::Patience patience) {
  if (!buffer_) reserve(limit_);
  return file.read_some({buffer_->data(), capacity_}, size_, patience);
}

Term BinaryReader::take(Heap& heap) {
  if (size_ == 0) return make_binary(heap, std::string_view());
  if (size_ <= HeapBits::kMaxBytes || size_ < capacity_ / 4 * 3) {
    return make_binary(heap, std::span<const uint8_t>(buffer_->data(), size_));
  }
  buffer_->retain();
  return binary_from_buffer(heap, buffer_.get(), size_);
}

}  // namespace clause
