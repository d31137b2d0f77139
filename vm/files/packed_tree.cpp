// vm/files/packed_tree.cpp: finding paths in the program's archive.
//
// Threads: any.
#include "vm/files/packed_tree.h"

#include <algorithm>
#include <cerrno>
#include <set>

#include "vm/code/library.h"

namespace clause {
namespace {

constexpr std::string_view kBeamSuffix = ".beam";

std::string folder_of_module(std::string_view module) {
  const auto application = program().home_of(module).application_of(module);
  return application ? std::string(application->folder) + "/ebin" : "";
}

// A file of the tree, or a module's .beam file.
struct Entry {
  const bytecode::Archive* archive;
  bytecode::Section section;
  std::string_view name;
  bytecode::FileSummary summary;
};

std::optional<Entry> entry_in(const bytecode::Archive& archive, bytecode::Section section, std::string_view name) {
  const auto summary = archive.summary_of(section, name);
  if (!summary) return std::nullopt;
  return Entry{&archive, section, name, *summary};
}

std::optional<Entry> find_file(std::string_view path) {
  for (const bytecode::Archive* archive : program().archives()) {
    if (const auto entry = entry_in(*archive, bytecode::Section::files, path)) return entry;
  }
  if (!path.ends_with(kBeamSuffix)) return std::nullopt;
  const size_t name_start = path.rfind('/') + 1;  // zero if there is no slash
  const std::string_view module = path.substr(name_start, path.size() - name_start - kBeamSuffix.size());
  if (path.substr(0, std::max<size_t>(name_start, 1) - 1) != folder_of_module(module)) return std::nullopt;
  return entry_in(program().home_of(module), bytecode::Section::beams, module);
}

bool is_folder(std::string_view path) {
  return std::ranges::any_of(program().archives(), [&](const auto* archive) { return archive->is_folder(path); });
}

// Gives EISDIR for a folder. The entry refers to the path.
int look_up(const std::string& path, Entry& entry) {
  try {
    if (is_folder(path)) return EISDIR;
    if (const auto found = find_file(path)) {
      entry = *found;
      return 0;
    }
    for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (find_file(std::string_view(path).substr(0, slash))) return ENOTDIR;
    }
    return ENOENT;
  } catch (const bytecode::FormatError&) {
    return EIO;
  }
}

// An archive holds no times, so that packing is reproducible. Web servers need one that is recent and that changes
// with the contents, so it is the time of the program's own file, less up to an hour that depends on the checksum.
// Where that file has no real time, as in some container images, the checksum alone picks one from 2001 to 2020.
int64_t modification_time(uint64_t checksum) {
  constexpr int64_t kHour = 3600, kYear2001 = 1'000'000'000, kNineteenYears = 600'000'000;
  if (program().modified < kYear2001) return kYear2001 + static_cast<int64_t>(checksum % kNineteenYears);
  return program().modified - static_cast<int64_t>(checksum % kHour);
}

}  // namespace

std::optional<std::string> packed_path(std::string_view path) {
  if (!path.starts_with(kPackedRoot)) return std::nullopt;
  path.remove_prefix(kPackedRoot.size());
  if (!path.empty() && path.front() != '/') return std::nullopt;
  std::string plain;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part == "..") {
      if (plain.empty()) return std::nullopt;
      plain.resize(plain.rfind('/'));
    } else if (!part.empty() && part != ".") {
      plain.append("/").append(part);
    }
  }
  return plain.empty() ? plain : plain.substr(1);
}

int read_packed_file(const std::string& path, std::string_view& contents) {
  Entry entry{};
  if (const int error = look_up(path, entry)) return error;
  try {
    const bool is_beam = entry.section == bytecode::Section::beams;
    contents = bytecode::as_text(is_beam ? *entry.archive->find_beam(entry.name)
                                         : entry.archive->find_file(entry.name)->contents);
    return 0;
  } catch (const bytecode::FormatError&) {
    return EIO;
  }
}

int read_packed_info(const std::string& path, ports::FileInfo& info) {
  Entry entry{};
  const int error = look_up(path, entry);
  if (error != 0 && error != EISDIR) return error;
  const bool is_folder = error == EISDIR;
  const uint32_t searchable = is_folder || entry.summary.executable ? ports::kAllMayExecute : 0;
  const int64_t time = modification_time(entry.summary.checksum);
  info = {.size = entry.summary.size,
          .type = is_folder ? ports::FileType::directory : ports::FileType::regular,
          .readable = true,
          .accessed = time,
          .modified = time,
          .changed = time,
          .mode = (is_folder ? ports::kDirectoryMode : ports::kRegularMode) | ports::kAllMayRead | searchable,
          .links = 1};
  return 0;
}

int list_packed_folder(const std::string& path, std::vector<std::string>& names) {
  Entry entry{};
  if (const int error = look_up(path, entry); error != EISDIR) return error == 0 ? ENOTDIR : error;
  try {
    std::set<std::string> found;
    for (const bytecode::Archive* archive : program().archives()) {
      for (const std::string_view name : archive->list_folder(path)) found.emplace(name);
      if (!path.empty() && !path.ends_with("/ebin")) continue;
      for (const std::string_view module : archive->names(bytecode::Section::beams)) {
        if (folder_of_module(module) == path) found.insert(std::string(module).append(kBeamSuffix));
      }
    }
    names.assign(found.begin(), found.end());
    return 0;
  } catch (const bytecode::FormatError&) {
    return EIO;
  }
}

}  // namespace clause
