// bytecode/zip_file.cpp: follows a zip archive's central directory. Entries are stored or deflated.
#include "bytecode/zip_file.h"

#include <zlib.h>

#include <filesystem>

#include "bytecode/byte_stream.h"
#include "bytecode/inflate.h"

namespace clause::bytecode {

namespace {

constexpr const char* kDamaged = "the zip archive is truncated or damaged";
constexpr std::string_view kLocalHeader = "PK\3\4", kDirectoryEntry = "PK\1\2", kDirectoryEnd = "PK\5\6";
constexpr uint64_t kStored = 0, kDeflated = 8;

ByteReader reader_at(Bytes zip, uint64_t offset) {
  ByteReader in(zip, kDamaged);
  in.take(offset);
  return in;
}

void expect(ByteReader& in, std::string_view signature) {
  if (as_text(in.take(signature.size())) != signature) in.fail();
}

void read_entry(ByteReader& in, ZipFile::Entries& entries) {
  ZipFile::Entry entry{};
  expect(in, kDirectoryEntry);
  in.take(6);  // versions and flags
  entry.method = in.little_endian(2);
  in.take(4);  // time
  entry.checksum = in.little_endian(4);
  entry.stored_size = in.little_endian(4);
  in.take(4);  // size
  const uint64_t path_size = in.little_endian(2);
  const uint64_t extra_size = in.little_endian(2);
  const uint64_t comment_size = in.little_endian(2);
  in.take(6);  // disk, and attributes that are not Unix's
  constexpr unsigned kOwnerMayExecute = 0100;
  entry.executable = (in.little_endian(2) & kOwnerMayExecute) != 0;
  entry.offset = in.little_endian(4);
  entries[std::filesystem::path(as_text(in.take(path_size))).lexically_normal().generic_string()] = entry;
  in.take(extra_size + comment_size);
}

}  // namespace

ZipFile::ZipFile(Bytes bytes) : bytes_(bytes) {
  ByteReader end = reader_at(bytes, as_text(bytes).rfind(kDirectoryEnd));
  end.take(10);  // signature and disks
  uint64_t count = end.little_endian(2);
  end.take(4);  // the directory's size
  ByteReader directory = reader_at(bytes, end.little_endian(4));
  for (; count > 0; --count) read_entry(directory, entries_);
}

std::vector<uint8_t> ZipFile::read(const Entry& entry) const {
  ByteReader in = reader_at(bytes_, entry.offset);
  expect(in, kLocalHeader);
  in.take(22);  // what the directory has said already
  const uint64_t path_size = in.little_endian(2);
  in.take(path_size + in.little_endian(2));
  const Bytes stored = in.take(entry.stored_size);
  if (entry.method != kDeflated && entry.method != kStored) in.fail();
  std::vector<uint8_t> contents =
      entry.method == kDeflated ? inflate_all(stored, Wrapping::raw) : std::vector(stored.begin(), stored.end());
  if (crc32_z(0, contents.data(), contents.size()) != entry.checksum) in.fail();
  return contents;
}

}  // namespace clause::bytecode
