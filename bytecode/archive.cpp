// bytecode/archive.cpp: finds and checks the entries of a .cbc file.
#include "bytecode/archive.h"

#include <xxhash.h>

#include <cstring>
#include <string>

#include "bytecode/archive_layout.h"
#include "bytecode/compressed_entries.h"
#include "bytecode/executable_file.h"
#include "bytecode/foreign_file.h"

namespace clause::bytecode {

uint64_t layout::checksum(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

namespace {

[[noreturn]] void damaged(std::string_view part) {
  throw FormatError("the .cbc file is damaged (in " + std::string(part) + ")");
}

Bytes slice(Bytes bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw FormatError("the .cbc file is truncated");
  return bytes.subspan(offset, size);
}

template <class Record>
Record record_at(Bytes bytes, uint64_t offset) {
  Record record;
  std::memcpy(&record, slice(bytes, offset, sizeof record).data(), sizeof record);
  return record;
}

Bytes without_shebang(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  if (!text.starts_with("#!")) return bytes;
  const size_t end = text.find('\n');
  return end == std::string_view::npos ? Bytes() : bytes.subspan(end + 1);
}

// The part of the signature that no conversion of line ends changes.
constexpr std::string_view kSignatureStart = layout::kSignature.substr(0, 4);

void check_signature(Bytes bytes) {
  const std::string_view start = as_text(bytes).substr(0, layout::kSignature.size());
  if (!start.empty() && layout::kSignature.starts_with(start)) return;
  if (!start.starts_with(kSignatureStart)) refuse_foreign_file(bytes, ".cbc");
  for (const std::string_view converted : {"\n\x1a\n", "\r\r\n\x1a", "\r\n\x1a\r"}) {
    if (start.substr(kSignatureStart.size()).starts_with(converted)) refuse_converted_file(".cbc");
  }
  damaged("the signature");
}

// Gives the offset at which the section records end.
uint64_t check_header(Bytes bytes, const layout::Header& header) {
  const uint64_t end = layout::kFirstSection + uint64_t{header.section_count} * sizeof(layout::SectionRecord);
  // Every version has this header, so a newer file can be told from a damaged one.
  if (end > header.size) damaged("the header");
  const auto expected = record_at<uint64_t>(bytes, end);
  if (layout::checksum(bytes.first(end)) != expected || header.version == 0) damaged("the header");
  if (header.version > layout::kVersion) {
    throw FormatError("the .cbc file has format version " + std::to_string(header.version) +
                      ", which needs a newer Clause");
  }
  return end;
}

std::string folder_prefix(std::string_view path) { return path.empty() ? std::string() : std::string(path) + '/'; }

}  // namespace

struct Archive::Entry {
  std::string_view name;
  layout::EntryRecord record;

  uint32_t tag() const { return record.tag & ~layout::kCompressed; }
  bool is_compressed() const { return (record.tag & layout::kCompressed) != 0; }
};

bool Archive::has_signature(Bytes bytes) { return as_text(without_shebang(bytes)).starts_with(kSignatureStart); }

bool Archive::is_attached_to(Bytes executable) {
  executable = without_signature(executable);
  return executable.size() >= sizeof(layout::Trailer) && as_text(executable).ends_with(layout::kSignature);
}

std::optional<Bytes> Archive::attached_to(Bytes executable) {
  if (!is_attached_to(executable)) return {};
  executable = without_signature(executable);
  const size_t end = executable.size() - sizeof(layout::Trailer);
  const uint64_t size = record_at<layout::Trailer>(executable, end).archive_size;
  if (size > end) damaged("the trailer");
  return executable.subspan(end - size, size);
}

Archive::Archive(Bytes bytes) : bytes_(without_shebang(bytes)), expanded_(std::make_shared<ExpandedEntries>()) {
  check_signature(has_signature(bytes) ? bytes_ : bytes);
  const auto header = record_at<layout::Header>(bytes_, layout::kSignature.size());
  const uint64_t end = check_header(bytes_, header);
  bytes_ = slice(bytes_, 0, header.size);

  for (uint64_t offset = layout::kFirstSection; offset < end; offset += sizeof(layout::SectionRecord)) {
    const auto section = record_at<layout::SectionRecord>(bytes_, offset);
    if (section.id < kSectionCount) {
      sections_[section.id] = {slice(bytes_, section.offset, section.size), section.entry_count, section.checksum};
    } else if (section.required != 0) {
      throw FormatError("the .cbc file has a section that needs a newer Clause");
    }
  }
}

uint32_t Archive::version() const { return record_at<layout::Header>(bytes_, layout::kSignature.size()).version; }

const Archive::Index& Archive::checked_index(Section section) const {
  const Index& index = sections_[static_cast<size_t>(section)];
  // Relaxed: the flag publishes nothing, and two threads may both check.
  std::atomic<bool>& checked = checked_[static_cast<size_t>(section)];
  if (index.count != 0 && !checked.load(std::memory_order_relaxed)) {
    if (layout::checksum(index.bytes) != index.checksum) damaged("an index");
    checked.store(true, std::memory_order_relaxed);
  }
  return index;
}

Archive::Entry Archive::entry_at(Section section, uint32_t position) const {
  const Index& index = checked_index(section);
  if (position >= index.count) damaged("an index");
  const auto record = record_at<layout::EntryRecord>(index.bytes, position * sizeof(layout::EntryRecord));
  return {as_text(slice(index.bytes, record.name_offset, record.name_size)), record};
}

uint32_t Archive::lower_bound(Section section, std::string_view name) const {
  uint32_t low = 0;
  uint32_t high = checked_index(section).count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (entry_at(section, middle).name < name) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::optional<uint32_t> Archive::position_of(Section section, std::string_view name) const {
  const uint32_t position = lower_bound(section, name);
  if (position == checked_index(section).count || entry_at(section, position).name != name) return {};
  return position;
}

Bytes Archive::contents_of(const Entry& entry) const {
  const Bytes contents = slice(bytes_, entry.record.offset, entry.record.size);
  if (layout::checksum(contents) != entry.record.checksum) damaged(entry.name);
  if (!entry.is_compressed()) return contents;
  const std::optional<Bytes> expanded = expanded_->expand(contents);
  if (!expanded) damaged(entry.name);
  return *expanded;
}

std::optional<Bytes> Archive::find(Section section, std::string_view name) const {
  const auto position = position_of(section, name);
  if (!position) return {};
  return contents_of(entry_at(section, *position));
}

std::vector<std::string_view> Archive::names(Section section) const {
  std::vector<std::string_view> result;
  for (uint32_t i = 0; i < checked_index(section).count; ++i) {
    result.push_back(entry_at(section, i).name);
    if (i > 0 && result[i - 1] >= result[i]) damaged("an index");
  }
  return result;
}

std::string_view Archive::property(std::string_view name) const {
  return as_text(find(Section::properties, name).value_or(Bytes()));
}

std::optional<Bytes> Archive::find_module(std::string_view name) const { return find(Section::modules, name); }

std::optional<Bytes> Archive::find_beam(std::string_view name) const { return find(Section::beams, name); }

Application Archive::application_at(uint32_t position) const {
  const Entry entry = entry_at(Section::applications, position);
  return {entry.name, as_text(contents_of(entry))};
}

std::vector<Application> Archive::applications() const {
  std::vector<Application> result;
  for (uint32_t i = 0; i < checked_index(Section::applications).count; ++i) result.push_back(application_at(i));
  return result;
}

std::optional<Application> Archive::find_application(std::string_view name) const {
  const auto position = position_of(Section::applications, name);
  if (!position) return {};
  return application_at(*position);
}

std::optional<Application> Archive::application_of(std::string_view module) const {
  const auto position = position_of(Section::modules, module);
  if (!position) return {};
  const uint32_t tag = entry_at(Section::modules, *position).tag();
  if (tag == 0) return {};
  return application_at(tag - 1);
}

std::optional<PackedFile> Archive::find_file(std::string_view path) const {
  const auto position = position_of(Section::files, path);
  if (!position) return {};
  const Entry entry = entry_at(Section::files, *position);
  return PackedFile{contents_of(entry), entry.tag() != 0};
}

std::optional<FileSummary> Archive::summary_of(Section section, std::string_view name) const {
  const auto position = position_of(section, name);
  if (!position) return {};
  const Entry entry = entry_at(section, *position);
  std::optional<size_t> size = entry.record.size;
  if (entry.is_compressed()) size = expanded_size(slice(bytes_, entry.record.offset, entry.record.size));
  if (!size) damaged(entry.name);
  return FileSummary{*size, entry.record.checksum, entry.tag() != 0};
}

bool Archive::is_folder(std::string_view path) const {
  if (path.empty()) return true;
  const std::string prefix = folder_prefix(path);
  const uint32_t position = lower_bound(Section::files, prefix);
  return position < checked_index(Section::files).count && entry_at(Section::files, position).name.starts_with(prefix);
}

std::vector<std::string_view> Archive::list_folder(std::string_view path) const {
  const std::string prefix = folder_prefix(path);
  std::vector<std::string_view> result;
  for (uint32_t i = lower_bound(Section::files, prefix); i < checked_index(Section::files).count; ++i) {
    std::string_view name = entry_at(Section::files, i).name;
    if (!name.starts_with(prefix)) break;
    name.remove_prefix(prefix.size());
    name = name.substr(0, name.find('/'));
    if (!name.empty() && (result.empty() || result.back() != name)) result.push_back(name);
  }
  return result;
}

}  // namespace clause::bytecode
