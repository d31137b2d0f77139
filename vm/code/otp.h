// vm/code/otp.h: finds the OTP whose libraries are to be packed or run, without starting it.
//
// Threads: any, while nothing changes the environment.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clause {

struct Otp {
  std::filesystem::path path;  // an installation's root folder, or a packed library
  bool is_packed = false;
  int release = 0;
  std::string erts_version;
  std::string version_text;  // what version_file() holds, or nothing if it is missing

  // Relative to the root. Programs read OTP's full version there, since system_info/1 has only the release.
  std::string version_file() const { return "releases/" + std::to_string(release) + "/OTP_VERSION"; }
};

// Takes the one that the user named, if any; else the one in CLAUSE_OTP, which `clause exec` sets; else that of the
// first `erl` on PATH that is not Clause's; else the library that came with Clause.
// Throws std::runtime_error if it finds none of at least the given release.
Otp choose_otp(const std::string& named, int oldest_release);

// The folder that holds Clause's own bin and lib.
std::filesystem::path installation_prefix();
// Where Clause's erl, erlc, escript and the rest lie.
inline std::filesystem::path commands_folder() { return installation_prefix() / "lib/clause/bin"; }

// Of a list such as PATH or ERL_LIBS.
std::vector<std::filesystem::path> folders_in_variable(const char* name);

}  // namespace clause
