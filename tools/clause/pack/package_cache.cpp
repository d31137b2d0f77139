// tools/clause/pack/package_cache.cpp: names, checks and makes the cache's entries.
#include "tools/clause/pack/package_cache.h"

#include <sys/stat.h>

#include <cstdlib>

#include "bytecode/archive_layout.h"
#include "vm/support/user_cache.h"

namespace clause::pack {

namespace {

constexpr std::string_view kFingerprint = "fingerprint";

std::string digest(const std::string& text) {
  return std::to_string(bytecode::layout::checksum(bytecode::as_bytes(text)));
}

// The time of the last status change counts too, since installers set modification times as they please.
std::string fingerprint(std::vector<fs::path> files) {
  files.push_back(own_executable());
  std::string text;
  for (const fs::path& path : files) {
    struct stat status{};
    stat(path.c_str(), &status);
    text += path.native();
    for (const int64_t number : {status.st_size, status.st_mtime, status.st_ctime, status.st_ctim.tv_nsec}) {
      text.append(" ").append(std::to_string(number));
    }
  }
  return digest(text);
}

std::optional<Package> read_entry(Bytes entry, const std::string& expected) {
  try {
    const bytecode::Archive archive(entry);
    const auto applications = archive.applications();
    if (archive.property(kFingerprint) != expected || applications.size() != 1) return {};
    Package package = read_package(archive, applications[0]);
    package.otp_release = std::atoi(std::string(archive.otp_release()).c_str());
    return package;
  } catch (const std::runtime_error&) {
    return {};
  }
}

std::vector<uint8_t> make_entry(const std::string& fingerprint, const Package& package) {
  const std::string release = std::to_string(package.otp_release);
  bytecode::ArchiveWriter writer;
  writer.set_property(kFingerprint, fingerprint);
  writer.set_property("otp_release", release);
  package.write_to(writer);
  return writer.finish();
}

}  // namespace

Package read_package_through_cache(const fs::path& ebin, const FileFilter& filter, Storage& storage) {
  const UserCache cache("lowered");
  const std::string key = digest(own_executable().native() + fs::absolute(ebin).native()) + ".cbc";
  const std::vector<fs::path> files = files_of_package(ebin, filter);
  const std::string expected = fingerprint(files);
  if (auto entry = cache.find(key)) {
    if (auto cached = read_entry(storage.keep(std::move(*entry)), expected)) return std::move(*cached);
  }
  Package package = read_package(ebin, files, storage);
  for (auto& [name, module] : package.modules) module.beam = {};
  cache.store(key, make_entry(expected, package));
  return package;
}

}  // namespace clause::pack
