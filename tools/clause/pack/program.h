// tools/clause/pack/program.h: what the user asked to pack, read from files and folders of every accepted kind.
// program.cpp has single files, escript_archive.cpp what an escript holds, project_folders.cpp the folders of build
// tools. Failures throw std::runtime_error.
#pragma once

#include <cstdio>
#include <deque>
#include <set>

#include "tools/clause/pack/package.h"
#include "vm/code/otp.h"

namespace clause::pack {

inline void warn(const std::string& message) { std::fprintf(stderr, "clause: warning: %s\n", message.c_str()); }

// Erlang source, with or without an escript's header.
struct Source {
  fs::path path;
  std::string script;  // for a script: its text, completed so that the compiler takes it
  std::string module;  // what its .beam file will be called
  std::vector<std::string> code_path;
};

// What a build tool's own files say of the program.
struct Project {
  enum class Tool : uint8_t { none, rebar3, mix };

  Tool tool = Tool::none;
  fs::path root, build;
  std::string main_module;                // may be missing from the build
  std::vector<std::string> applications;  // to start before main/1, or as the service
  bool has_erlang_main = false;           // of a mix project: main/1 takes strings, and Elixir need not start
};

class Program {
public:
  Program(Storage& storage, const FileFilter& filter) : storage_(storage), filter_(filter) {}

  void add_input(const fs::path& path);
  // The path only names the script.
  void add_escript(const fs::path& path, std::string_view text);
  // Sources wait for this, since the other inputs decide which OTP will do.
  void compile_sources(const Otp& otp);
  // Packs a file of settings, unless it is excluded. Its words may name modules.
  bool add_settings(const fs::path& file, const std::string& packed_name);
  void note_names_in(std::string_view text);

  int otp_release() const;
  // The package whose version of the module counts, or null.
  const Package* package_of(std::string_view module) const;
  const Package* application(std::string_view name) const;

  // Of two modules with one name, the one in the later package counts; the loose modules come last of all.
  std::deque<Package> packages;
  Package loose;
  std::string declared_main;                 // by an escript
  std::string_view escript;                  // the whole of that escript
  std::vector<std::string> named_modules;    // those given as single files, in order
  std::set<std::string, std::less<>> named;  // what the program's settings may refer to
  Project project;
  std::map<std::string, std::string> properties;  // for the archive

private:
  void add_file(const fs::path& path);
  void add_escript_archive(const fs::path& path, Bytes zip);
  void add_folder(const fs::path& folder);
  bool add_build(const fs::path& build);
  bool add_applications_in(const fs::path& folder);
  Package& add_package(const fs::path& ebin);
  void add_consolidated_protocols(const fs::path& folder);

  Storage& storage_;
  const FileFilter& filter_;
  std::vector<Source> sources_;
};

// The module that `-escript main MODULE` names in an escript's flags, or nothing.
std::string main_in_flags(std::string_view flags);

}  // namespace clause::pack
