// tools/clause/pack/otp.h: finds the OTP whose libraries are to be packed, without starting it.
#pragma once

#include "tools/clause/support/files.h"

namespace clause::pack {

struct Otp {
  fs::path path;  // an installation's root folder, or a packed library
  bool is_packed = false;
  int release = 0;
  std::string erts_version;
  std::string version_text;  // what version_file() holds, or nothing if it is missing

  // Relative to the root. Programs read OTP's full version there, since system_info/1 has only the release.
  std::string version_file() const { return "releases/" + std::to_string(release) + "/OTP_VERSION"; }
};

// Takes the one that the user named, if any; else that of the `erl` on PATH; else the library that came with Clause.
// Throws std::runtime_error if it finds none of at least the given release.
Otp choose_otp(const std::string& named, int oldest_release);

}  // namespace clause::pack
