// tools/clause/pack/linker.h: works out which of the library's applications a program needs.
//
// Erlang calls modules by computed name, so applications are packed whole, and an atom that names a module or an
// application counts as a use of it. Development tools are the exception: libraries mention them, for their own tests,
// tasks and attributes, so only the user's code draws one in by an atom.
#pragma once

#include <set>

#include "tools/clause/pack/library.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

inline constexpr std::string_view kMixTaskPrefix = "Elixir.Mix.Tasks.";

// These need a native library to open windows, and reach half of OTP. Common atoms (i, int, et) name their modules.
bool is_graphical(std::string_view application);

class Linker {
public:
  // The applications in `left_out` are never packed, and never missed.
  Linker(const Program& program, Library& library, const Library& left_out);

  // Each of these also takes in everything that can be reached from there.
  // Returns false if there is no such application.
  bool need_application(std::string_view name);
  void need_whole_program(std::string_view main);

  // The library's packages that are needed so far.
  const std::map<std::string, const Package*, std::less<>>& applications() const { return applications_; }
  // Whether an application, the program's or the library's, is needed so far.
  bool needs(std::string_view name) const { return applications_.contains(name) || own_applications_.contains(name); }

private:
  const Package* find_package(std::string_view module);
  bool include_application(std::string_view name);
  void include_dependencies(const Package& package);
  void follow_modules_of(const Package& package);
  void follow_import(std::string_view module);
  void follow_atom(std::string_view atom, Owner user);
  bool may_add(std::string_view application) const;
  std::string_view application_of(std::string_view module) const;
  void visit_pending();

  const Program& program_;
  Library& library_;
  const Library& left_out_;
  std::map<std::string, const Package*, std::less<>> applications_;
  std::set<std::string, std::less<>> own_applications_;  // the program's, once their dependencies are in
  std::set<std::string, std::less<>> seen_modules_;
  std::vector<std::string_view> pending_modules_;
};

}  // namespace clause::pack
