// bytecode/archive_writer.cpp: lays out a .cbc file as header, indexes, then contents.
#include "bytecode/archive_writer.h"

#include <algorithm>
#include <cstring>

#include "bytecode/archive_layout.h"
#include "bytecode/compressed_entries.h"

namespace clause::bytecode {

namespace {

template <class Record>
Bytes bytes_of(const Record& record) {
  return {reinterpret_cast<const uint8_t*>(&record), sizeof record};
}

// Writes into a file of the right size.
struct Cursor {
  std::vector<uint8_t>& file;
  size_t offset;

  void put(Bytes bytes) {
    std::copy(bytes.begin(), bytes.end(), file.data() + offset);
    offset += bytes.size();
  }
};

}  // namespace

void ArchiveWriter::add(Section section, std::string_view name, Entry entry) {
  if (entry.contents.size() > UINT32_MAX) throw FormatError(std::string(name) + " is over the limit of 4 GiB");
  sections_[static_cast<size_t>(section)][std::string(name)] = std::move(entry);
}

void ArchiveWriter::set_property(std::string_view name, std::string_view value) {
  add(Section::properties, name, {.contents = as_bytes(value)});
}

void ArchiveWriter::add_module(std::string_view name, Bytes image, std::string_view application) {
  add(Section::modules, name, {.contents = image, .application = std::string(application)});
}

void ArchiveWriter::add_beam(std::string_view name, Bytes beam) { add(Section::beams, name, {.contents = beam}); }

void ArchiveWriter::add_file(std::string_view path, PackedFile file) {
  add(Section::files, path, {.contents = file.contents, .executable = file.executable});
}

void ArchiveWriter::add_application(Application application) {
  add(Section::applications, application.name, {.contents = as_bytes(application.folder)});
}

uint32_t ArchiveWriter::tag_of(const Entry& entry) const {
  if (entry.application.empty()) return entry.executable ? 1 : 0;
  const Table& applications = sections_[static_cast<size_t>(Section::applications)];
  return 1 + static_cast<uint32_t>(std::distance(applications.begin(), applications.find(entry.application)));
}

void ArchiveWriter::compress() {
  for (const Section section : {Section::modules, Section::beams, Section::files}) {
    for (auto& [name, entry] : sections_[static_cast<size_t>(section)]) entry.frame = compress_entry(entry.contents);
  }
}

std::vector<uint8_t> ArchiveWriter::finish() const {
  const size_t header_size = layout::kFirstSection + kSectionCount * sizeof(layout::SectionRecord);
  size_t indexes_size = 0;
  size_t contents_size = 0;
  for (const Table& table : sections_) {
    for (const auto& [name, entry] : table) {
      indexes_size += sizeof(layout::EntryRecord) + name.size();
      contents_size += entry.stored().size();
    }
  }
  size_t index_offset = header_size + sizeof(uint64_t);
  std::vector<uint8_t> file(index_offset + indexes_size + contents_size);
  Cursor header{file, 0};
  Cursor contents{file, index_offset + indexes_size};
  header.put(as_bytes(layout::kSignature));
  header.put(bytes_of(layout::Header{layout::kVersion, kSectionCount, file.size()}));

  for (size_t id = 0; id < kSectionCount; ++id) {
    const Table& table = sections_[id];
    Cursor records{file, index_offset};
    Cursor names{file, index_offset + table.size() * sizeof(layout::EntryRecord)};
    for (const auto& [name, entry] : table) {
      records.put(bytes_of(layout::EntryRecord{.name_offset = static_cast<uint32_t>(names.offset - index_offset),
                                               .name_size = static_cast<uint32_t>(name.size()),
                                               .size = static_cast<uint32_t>(entry.stored().size()),
                                               .tag = tag_of(entry) | (entry.frame ? layout::kCompressed : 0),
                                               .offset = contents.offset,
                                               .checksum = layout::checksum(entry.stored())}));
      names.put(as_bytes(name));
      contents.put(entry.stored());
    }
    const Bytes index = Bytes(file).subspan(index_offset, names.offset - index_offset);
    header.put(bytes_of(layout::SectionRecord{.id = static_cast<uint16_t>(id),
                                              .required = static_cast<Section>(id) != Section::beams,
                                              .entry_count = static_cast<uint32_t>(table.size()),
                                              .offset = index_offset,
                                              .size = index.size(),
                                              .checksum = layout::checksum(index)}));
    index_offset = names.offset;
  }
  header.put(bytes_of(layout::checksum(Bytes(file).first(header_size))));
  return file;
}

std::vector<uint8_t> ArchiveWriter::trailer(size_t archive_size) {
  layout::Trailer trailer{.archive_size = archive_size};
  std::memcpy(trailer.signature, layout::kSignature.data(), sizeof trailer.signature);
  const Bytes bytes = bytes_of(trailer);
  return {bytes.begin(), bytes.end()};
}

}  // namespace clause::bytecode
