// tools/clause/pack/program.h: what the user asked to pack, read from files and folders of every accepted kind.
// program.cpp has single files, escript_archive.cpp what an escript holds, elixir_scripts.cpp those,
// project_folders.cpp the folders of build tools, and release_folders.cpp releases. Failures throw std::runtime_error.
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
  fs::path config, vm_args;               // of a rebar3 project, for a service
  bool has_erlang_main = false;           // of a mix project: main/1 takes strings, and Elixir need not start
};

// How a release, or a project without a main/1, boots. The paths are in the packed tree, and may be empty.
struct Service {
  std::string name, version;
  std::string folder;                     // of the boot script and the settings
  std::string config, vm_args;            // if one ends in .src, it is filled in from the environment at each start
  std::vector<std::string> applications;  // that it needs
  int otp_release = 0;                    // that made the boot script
  bool has_boot_script = false;
  bool is_from_mix = false;

  // mix and relx, whose releases have a vm.args, load every module while they boot.
  bool is_embedded() const { return has_boot_script && !vm_args.empty(); }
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
  // `root` is the folder from which the service would start. Either file may be missing.
  void add_service_settings(const fs::path& root, const fs::path& config, const fs::path& vm_args);
  void note_names_in(std::string_view text);

  int otp_release() const;
  // The package whose version of the module counts, or null.
  const Package* package_of(std::string_view module) const;
  const Package* application(std::string_view name) const;
  bool depends_on(std::string_view application) const;

  // Of two modules with one name, the one in the later package counts; the loose modules come last of all.
  std::deque<Package> packages;
  Package loose;
  std::string declared_main;                 // by an escript
  std::string_view escript;                  // the whole of that escript
  std::vector<std::string> named_modules;    // those given as single files, in order
  std::set<std::string, std::less<>> named;  // what the program's settings may refer to
  std::string elixir_script;                 // in the packed tree
  Project project;
  Service service;
  std::map<std::string, std::string> properties;  // for the archive

private:
  void add_file(const fs::path& path);
  void add_escript_archive(const fs::path& path, Bytes zip);
  void add_elixir_script(const fs::path& path);
  bool add_release_folder(const fs::path& root);
  void add_release_archive(const fs::path& archive);
  void add_release(const fs::path& root, const fs::path& folder, const fs::path& description);
  void add_described_applications(const fs::path& root, const fs::path& description);
  void add_folder(const fs::path& folder);
  bool add_build(const fs::path& build);
  bool add_applications_in(const fs::path& folder);
  Package& add_package(const fs::path& ebin);
  void add_consolidated_protocols(const fs::path& folder);

  Storage& storage_;
  const FileFilter& filter_;
  std::vector<Source> sources_;
  fs::path script_folder_;  // of the first Elixir script
};

// The module that `-escript main MODULE` names in an escript's flags, or nothing.
std::string main_in_flags(std::string_view flags);

}  // namespace clause::pack
