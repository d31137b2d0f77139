// tools/clause/pack/package.h: an application, or some loose modules, lowered and ready to pack.
// Failures throw std::runtime_error, naming the file. All bytes belong to a Storage.
#pragma once

#include <map>
#include <string>

#include "bytecode/archive_writer.h"
#include "tools/clause/pack/app_file.h"
#include "tools/clause/pack/file_filter.h"
#include "tools/clause/pack/storage.h"

namespace clause::pack {

struct Module {
  Bytes image;
  Bytes beam;  // empty if it is not to be packed, or has not been read
};

// Whose code a package is. That decides how much it may draw in, and whether its .beam files are always kept.
enum class Owner : uint8_t { user, dependency, language };

struct Package {
  std::string name;    // empty for loose modules
  std::string folder;  // in the packed tree
  AppFile app;
  std::map<std::string, Module, std::less<>> modules;
  std::map<std::string, bytecode::PackedFile> files;  // by path within the folder
  int otp_release = 0;                                // the newest that compiled one of the modules, if known
  Owner owner = Owner::user;
  bool is_from_build = false;  // of the build tool, rather than from another input
  bool is_optional = false;    // a part of the program that is packed only if something reaches it

  // Returns the module's name. The origin is for messages.
  std::string add_beam(Bytes beam, const std::string& origin, Storage& storage);
  // Makes the package an application.
  void add_app_file(const std::string& application, Bytes text, const std::string& origin);
  // Clause has its own code for what OTP does in C, and these files are large.
  void drop_native_libraries();
  // The archive refers to the package, which must outlive it.
  void write_to(bytecode::ArchiveWriter& writer) const;
};

// Those of an ebin folder and, if one is an .app file, of priv and include.
std::vector<fs::path> files_of_package(const fs::path& ebin, const FileFilter& filter);
Package read_package(const fs::path& ebin, const std::vector<fs::path>& files, Storage& storage);
// Leaves out the .beam files and the documentation.
Package read_package(const bytecode::Archive& archive, bytecode::Application application);

inline constexpr std::string_view kDocumentationFolder = "doc/chunks/";

bool is_elixir_application(std::string_view name);

}  // namespace clause::pack
