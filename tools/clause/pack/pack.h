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
  std::string otp;                        // an OTP installation, or a packed library
  std::vector<std::string> libraries;     // further folders of applications
  std::vector<std::string> applications;  // packed whether or not anything refers to them
  bool without_otp = false;
  bool keep_beams = false;
  bool shebang = false;
  bool standalone = false;
};

// Both throw std::runtime_error with a message for the user.
void pack_program(const Options& options);
// Packs every application of an OTP installation, for use where there is none.
void pack_library(const Options& options);

}  // namespace clause::pack
