// bytecode/archive_writer.h: builds a .cbc file. The same entries, added in any order, give the same bytes.
//
// Threads: a writer belongs to one thread. It copies names but not contents, which must outlive it.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "bytecode/archive.h"

namespace clause::bytecode {

// A later entry replaces an earlier one of the same name.
class ArchiveWriter {
public:
  void set_property(std::string_view name, std::string_view value);
  // The application is empty, or the name of one that is added before finish().
  void add_module(std::string_view name, Bytes image, std::string_view application = {});
  void add_beam(std::string_view name, Bytes beam);
  void add_file(std::string_view path, PackedFile file);
  void add_application(Application application);

  // Compresses the modules and files that have been added so far, where that pays.
  void compress();
  std::vector<uint8_t> finish() const;

  // What follows an archive to make it part of a standalone executable.
  static std::vector<uint8_t> trailer(size_t archive_size);

private:
  struct Entry {
    Bytes contents;
    std::string application;
    bool executable = false;
    std::optional<std::vector<uint8_t>> frame;

    Bytes stored() const { return frame ? Bytes(*frame) : contents; }
  };
  using Table = std::map<std::string, Entry>;

  void add(Section section, std::string_view name, Entry entry);
  uint32_t tag_of(const Entry& entry) const;

  std::array<Table, kSectionCount> sections_;
};

}  // namespace clause::bytecode
