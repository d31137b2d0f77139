// tools/clause/support/files.cpp: reading, listing and replacing files.
#include "tools/clause/support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "ports/descriptors.h"
#include "vm/code/otp.h"

namespace clause {

namespace {

using bytecode::Bytes;

// Returns zero or an error number.
int write_and_close(int descriptor, std::initializer_list<Bytes> parts) {
  const bool written = std::ranges::all_of(
      parts, [&](Bytes part) { return ports::write_fully(descriptor, bytecode::as_text(part)) == 0; });
  const int error = written ? 0 : errno;
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

// By their bytes. A path's own order goes part by part, which is several times as slow.
std::vector<fs::path> sorted(std::vector<fs::path> paths) {
  std::ranges::sort(paths, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  return paths;
}

int replace_regular_file(const fs::path& path, std::initializer_list<Bytes> parts, bool executable) {
  std::string temporary = path.parent_path() / ".clause-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return errno;
  auto mode = static_cast<mode_t>(permissions_for(path));
  // What the old file's group could do is not given to another group.
  struct stat old{};
  if (stat(path.c_str(), &old) == 0 && fchown(descriptor, old.st_uid, old.st_gid) != 0 &&
      fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) != 0) {
    mode &= ~S_IRWXG;
  }
  constexpr mode_t kRead = S_IRUSR | S_IRGRP | S_IROTH;
  fchmod(descriptor, executable ? mode | (mode & kRead) >> 2 : mode);
  int error = write_and_close(descriptor, parts);
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "clause-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<fs::path> children_of(const fs::path& folder) {
  if (!fs::is_directory(folder)) return {};
  return sorted({fs::directory_iterator(folder), fs::directory_iterator()});
}

bool is_executable(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) != 0;
}

std::optional<fs::path> find_on_path(std::string_view program) {
  for (const fs::path& folder : folders_in_variable("PATH")) {
    if (is_executable(folder / program)) return fs::canonical(folder / program);
  }
  return {};
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

fs::path own_vm() { return own_executable().parent_path() / "clause-vm"; }

fs::perms permissions_for(const fs::path& path) {
  constexpr mode_t kReadAndWrite = 0666;
  const mode_t mask = umask(0);
  umask(mask);
  struct stat old{};
  const bool is_kept = stat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode);
  return static_cast<fs::perms>(kReadAndWrite & (is_kept ? old.st_mode : ~mask));
}

void replace_file(const fs::path& path, std::initializer_list<Bytes> parts, bool executable) {
  int error = 0;
  if (!fs::exists(path)) {
    error = replace_regular_file(path, parts, executable);
  } else if (fs::is_regular_file(path)) {
    error = replace_regular_file(fs::canonical(path), parts, executable);
  } else {
    // A pipe or a device must stay what it is.
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    error = descriptor < 0 ? errno : write_and_close(descriptor, parts);
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

}  // namespace clause
