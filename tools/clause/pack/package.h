// tools/clause/pack/package.h: an application, or some loose modules, lowered and ready to pack.
// Failures throw std::runtime_error, naming the file. All bytes belong to a Storage.
#pragma once

#include <map>
#include <string>

#include "bytecode/archive_writer.h"
#include "tools/clause/pack/app_file.h"
#include "tools/clause/pack/storage.h"

namespace clause::pack {

struct Module {
  Bytes image;
  Bytes beam;  // empty if it came from an archive without one
};

struct Package {
  std::string name;    // empty for loose modules
  std::string folder;  // in the packed tree
  AppFile app;
  std::map<std::string, Module, std::less<>> modules;
  std::map<std::string, bytecode::PackedFile> files;  // by path within the folder
  int otp_release = 0;                                // the newest that compiled one of the modules, if known

  // Returns the module's name. The origin is for messages.
  std::string add_beam(Bytes beam, const std::string& origin, Storage& storage);
  // Makes the package an application.
  void add_app_file(const std::string& application, Bytes text, const std::string& origin);
  // The archive refers to the package, which must outlive it.
  void write_to(bytecode::ArchiveWriter& writer, bool with_beams) const;
};

// The files that read_package() reads: those of an ebin folder and, if one is an .app file, of priv and include.
std::vector<fs::path> files_of_package(const fs::path& ebin);
Package read_package(const fs::path& ebin, Storage& storage);
Package read_package(const bytecode::Archive& archive, bytecode::Application application);

}  // namespace clause::pack
