// tools/clause/pack/library.h: the applications that a program can draw on, each lowered only if it is asked for.
#pragma once

#include <memory>
#include <unordered_map>

#include "tools/clause/pack/package.h"
#include "vm/code/otp.h"

namespace clause::pack {

// Of two applications or modules with one name, the one that was added first counts.
class Library {
public:
  explicit Library(Storage& storage) : storage_(storage) {}

  // A folder of applications, each in NAME or NAME-VERSION, as in ERL_LIBS. The filter must outlive the library.
  // Without one, the applications are OTP's or Elixir's own.
  void add_folder(const fs::path& folder, const FileFilter* filter = nullptr);
  void add_otp(const Otp& otp);

  std::vector<std::string> application_names() const;
  bool has_application(std::string_view name) const { return entries_.contains(name); }
  // Empty if no application has the module.
  std::string_view application_of(std::string_view module) const;
  // Empty unless the application is in a folder.
  fs::path ebin_of(std::string_view application) const;
  // Without its .beam files and documentation.
  const Package& package(std::string_view application);
  Package package_with_originals(std::string_view application);

private:
  struct Entry {
    fs::path ebin;  // empty for an application of the packed library
    const FileFilter* filter = nullptr;
    std::optional<Package> package;
  };

  Storage& storage_;
  std::unique_ptr<bytecode::Archive> packed_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::unordered_map<std::string, std::string> owners_;
};

}  // namespace clause::pack
