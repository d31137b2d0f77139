// tools/clause/pack/zip.cpp: follows a zip archive's central directory. Entries are stored or deflated.
#include "tools/clause/pack/zip.h"

#include <sys/stat.h>
#include <zlib.h>

#include "bytecode/byte_stream.h"
#include "bytecode/inflate.h"

namespace clause::pack {

namespace {

using bytecode::ByteReader;

constexpr const char* kDamaged = "the escript's archive is truncated or damaged";
constexpr std::string_view kLocalHeader = "PK\3\4", kDirectoryEntry = "PK\1\2", kDirectoryEnd = "PK\5\6";
constexpr uint64_t kStored = 0, kDeflated = 8;

struct DirectoryEntry {
  uint64_t method, checksum, stored_size, mode, offset;
  std::string_view path;
};

ByteReader reader_at(Bytes zip, uint64_t offset) {
  ByteReader in(zip, kDamaged);
  in.take(offset);
  return in;
}

void expect(ByteReader& in, std::string_view signature) {
  if (bytecode::as_text(in.take(signature.size())) != signature) in.fail();
}

DirectoryEntry read_entry(ByteReader& in) {
  DirectoryEntry entry{};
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
  entry.mode = in.little_endian(2);
  entry.offset = in.little_endian(4);
  entry.path = bytecode::as_text(in.take(path_size));
  in.take(extra_size + comment_size);
  return entry;
}

Bytes contents_of(Bytes zip, const DirectoryEntry& entry, Storage& storage) {
  ByteReader in = reader_at(zip, entry.offset);
  expect(in, kLocalHeader);
  in.take(22);  // what the directory has said already
  const uint64_t path_size = in.little_endian(2);
  in.take(path_size + in.little_endian(2));
  Bytes contents = in.take(entry.stored_size);
  if (entry.method == kDeflated) contents = storage.keep(bytecode::inflate_all(contents, bytecode::Wrapping::raw));
  if (entry.method != kDeflated && entry.method != kStored) in.fail();
  if (crc32_z(0, contents.data(), contents.size()) != entry.checksum) in.fail();
  return contents;
}

}  // namespace

std::map<std::string, bytecode::PackedFile> read_zip(Bytes zip, Storage& storage) {
  ByteReader end = reader_at(zip, bytecode::as_text(zip).rfind(kDirectoryEnd));
  end.take(10);  // signature and disks
  uint64_t count = end.little_endian(2);
  end.take(4);  // the directory's size
  ByteReader directory = reader_at(zip, end.little_endian(4));

  std::map<std::string, bytecode::PackedFile> files;
  for (; count > 0; --count) {
    const DirectoryEntry entry = read_entry(directory);
    if (entry.path.ends_with('/')) continue;
    files[fs::path(entry.path).lexically_normal()] = {contents_of(zip, entry, storage), (entry.mode & S_IXUSR) != 0};
  }
  return files;
}

}  // namespace clause::pack
