// tools/clause/pack/pack.h: `clause pack`, which links a program and the applications that it needs into one file.
// Threads: everything in this folder runs on the main thread.
#pragma once

#include <string>
#include <vector>

namespace clause::pack {

struct Options {
  std::vector<std::string> inputs;
  std::string output;
  std::string main_module;
  std::string target;                     // of a standalone executable; empty for this machine
  std::string otp;                        // an OTP installation, or a packed library
  std::vector<std::string> libraries;     // further folders of applications
  std::vector<std::string> applications;  // packed whether or not anything refers to them
  std::vector<std::string> allowed;       // files to pack though they are private, or links that lead elsewhere
  std::vector<std::string> excluded;
  bool without_otp = false;
  bool keep_beams = false;
  bool compress = false;
  bool shebang = false;
  bool standalone = false;
};

// These throw std::runtime_error with a message for the user.
void pack_program(const Options& options);
// Packs every application of an OTP installation, for use where there is none.
void pack_library(const Options& options);

// For clause-vm, which lays the result over its packed library: packs nothing but what an escript holds. The inputs
// are the script's name and a file with its contents.
void pack_overlay(const Options& options);
// The same for Elixir scripts. The input is the folder of Elixir's applications.
void pack_elixir(const Options& options);

}  // namespace clause::pack
