// tools/clause/pack/program.h: what the user asked to pack, read from files and folders of every accepted kind.
// program.cpp has single files, and project_folders.cpp the folders of build tools. Failures throw std::runtime_error.
#pragma once

#include <cstdio>
#include <deque>

#include "tools/clause/pack/package.h"
#include "vm/code/otp.h"

namespace clause::pack {

inline void warn(const std::string& message) { std::fprintf(stderr, "clause: warning: %s\n", message.c_str()); }

// Erlang source, with or without an escript's header.
struct Source {
  fs::path path;
  std::string script;  // for a script: its text, completed so that the compiler takes it
  std::string module;  // what its .beam file will be called
};

class Program {
public:
  explicit Program(Storage& storage) : storage_(storage) {}

  void add_input(const fs::path& path);
  // Sources wait for this, since the other inputs decide which OTP will do.
  void compile_sources(const Otp& otp);

  int otp_release() const;
  // The package whose version of the module counts, or null.
  const Package* package_of(std::string_view module) const;
  const Package* application(std::string_view name) const;

  // Of two modules with one name, the one in the later package counts; the loose modules come last of all.
  std::deque<Package> packages;
  Package loose;
  std::string declared_main;                      // by an escript
  std::vector<std::string> named_modules;         // those given as single files, in order
  std::string mix_environment;                    // if mix built the program
  std::map<std::string, std::string> properties;  // for the archive

private:
  void add_file(const fs::path& path);
  void add_escript(const fs::path& path, std::string_view text);
  void add_escript_archive(const fs::path& path, Bytes zip);
  void add_folder(const fs::path& folder);
  bool add_applications_in(const fs::path& folder);
  void add_mix_extras(const fs::path& profile);

  Storage& storage_;
  std::vector<Source> sources_;
};

}  // namespace clause::pack
