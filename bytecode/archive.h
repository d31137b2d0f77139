// bytecode/archive.h: a .cbc file, read in place. docs/format.md describes the layout.
//
// Opening reads only the header. An index is checked at its first use, and an entry each time that it is fetched;
// any function here throws FormatError when it meets damage.
// Threads: any thread may use an archive. The bytes must outlive it. Everything returned points into them or, for
// a compressed entry, into the archive.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

class ExpandedEntries;

// Each section is a table from names to bytes.
enum class Section : uint8_t { properties, modules, beams, files, applications };
inline constexpr size_t kSectionCount = 5;

struct Application {
  std::string_view name;
  std::string_view folder;  // in the file tree, such as "lib/stdlib-7.0"; it holds ebin/NAME.app
};

struct PackedFile {
  Bytes contents;
  bool executable;
};

// What the index says of a file.
struct FileSummary {
  uint64_t size;
  uint64_t checksum;
  bool executable;
};

class Archive {
public:
  // The bytes may start with a #! line.
  explicit Archive(Bytes bytes);
  Archive(const Archive& other) : bytes_(other.bytes_), sections_(other.sections_), expanded_(other.expanded_) {}
  Archive& operator=(const Archive&) = delete;

  // Whether the bytes claim to be an archive, sound or not.
  static bool has_signature(Bytes bytes);
  // The archive at the end of a standalone executable, if there is one.
  static std::optional<Bytes> attached_to(Bytes executable);
  static bool is_attached_to(Bytes executable);

  uint32_t version() const;
  // Each of these is empty if the archive does not say.
  std::string_view property(std::string_view name) const;
  std::string_view main_module() const { return property("main"); }
  std::string_view otp_release() const { return property("otp_release"); }    // such as "29"
  std::string_view erts_version() const { return property("erts_version"); }  // such as "17.0"

  // The bytes for a ModuleImage.
  std::optional<Bytes> find_module(std::string_view name) const;
  bool has_module(std::string_view name) const { return position_of(Section::modules, name).has_value(); }
  // The module's original .beam file, if it was kept.
  std::optional<Bytes> find_beam(std::string_view name) const;
  std::vector<std::string_view> module_names() const { return names(Section::modules); }

  std::vector<Application> applications() const;
  std::optional<Application> find_application(std::string_view name) const;
  std::optional<Application> application_of(std::string_view module) const;

  // Paths are relative to the root, which is "", and have no ".", ".." or empty parts: "lib/kernel-11.0/ebin".
  // The tree holds each application's ebin/NAME.app, priv and include, and no .beam files.
  std::optional<PackedFile> find_file(std::string_view path) const;
  // Of a file, or of a module's .beam file. The contents are not read, and so not checked.
  std::optional<FileSummary> summary_of(Section section, std::string_view name) const;
  bool is_folder(std::string_view path) const;
  // The names of the files and folders directly inside a folder; none if there is no such folder.
  std::vector<std::string_view> list_folder(std::string_view path) const;

  // Sorted.
  std::vector<std::string_view> names(Section section) const;

private:
  struct Index {
    Bytes bytes;
    uint32_t count = 0;
    uint64_t checksum = 0;
  };
  struct Entry;

  const Index& checked_index(Section section) const;
  Entry entry_at(Section section, uint32_t position) const;
  uint32_t lower_bound(Section section, std::string_view name) const;
  std::optional<uint32_t> position_of(Section section, std::string_view name) const;
  Bytes contents_of(const Entry& entry) const;
  std::optional<Bytes> find(Section section, std::string_view name) const;
  Application application_at(uint32_t position) const;

  Bytes bytes_;
  std::array<Index, kSectionCount> sections_;
  std::shared_ptr<ExpandedEntries> expanded_;
  mutable std::array<std::atomic<bool>, kSectionCount> checked_{};
};

}  // namespace clause::bytecode
