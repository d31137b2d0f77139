// tools/clause/pack/linker.h: works out which of the library's applications a program needs.
//
// Erlang calls modules by computed name, so applications are packed whole, and an atom that names a module or an
// application counts as a use of it.
#pragma once

#include <set>

#include "tools/clause/pack/library.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

class Linker {
public:
  // The applications in `left_out` are never packed, and never missed.
  Linker(const Program& program, Library& library, const Library& left_out);

  // Each of these also takes in everything that can be reached from there.
  void need_module(std::string_view name);
  // Returns false if there is no such application.
  bool need_application(std::string_view name);
  void need_whole_program();

  // The library's packages that are needed so far.
  const std::map<std::string, const Package*, std::less<>>& applications() const { return applications_; }
  // The names of the modules that have been reached so far, some of which may not exist.
  std::vector<std::string> modules() const { return {seen_modules_.begin(), seen_modules_.end()}; }

private:
  const Package* find_package(std::string_view module);
  bool include_application(std::string_view name);
  void include_dependencies(const Package& package);
  void follow_import(std::string_view module);
  void follow_atom(std::string_view atom);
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
