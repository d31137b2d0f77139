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
  Library(Storage& storage, bool with_beams) : storage_(storage), with_beams_(with_beams) {}

  // A folder of applications, each in NAME or NAME-VERSION, as in ERL_LIBS.
  void add_folder(const fs::path& folder);
  void add_otp(const Otp& otp);

  std::vector<std::string> application_names() const;
  bool has_application(std::string_view name) const { return entries_.contains(name); }
  // Empty if no application has the module.
  std::string_view application_of(std::string_view module) const;
  const Package& package(std::string_view application);

private:
  struct Entry {
    fs::path ebin;  // empty for an application of the packed library
    std::optional<Package> package;
  };

  Storage& storage_;
  const bool with_beams_;
  std::unique_ptr<bytecode::Archive> packed_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::unordered_map<std::string, std::string> owners_;
};

}  // namespace clause::pack
