// tools/clause/pack/otp.cpp: recognises installations of OTP, and packed libraries.
#include "tools/clause/pack/otp.h"

#include <algorithm>
#include <cstdlib>

#include "bytecode/archive.h"

namespace clause::pack {

namespace {

constexpr int kOldestRelease = 25;

// An upgraded installation keeps its older releases; this file names the current one: "ERTS_VERSION RELEASE".
std::optional<Otp> installation_in(const fs::path& root) {
  const fs::path current = root / "releases/start_erl.data";
  if (!fs::is_regular_file(current) || !fs::is_directory(root / "lib")) return {};
  const std::string text(bytecode::as_text(bytecode::MappedFile(current).bytes()));
  const size_t space = text.find(' ');
  if (space == std::string::npos) return {};
  Otp otp{fs::canonical(root), false, std::atoi(text.c_str() + space), text.substr(0, space), {}};
  if (const fs::path version = root / otp.version_file(); fs::is_regular_file(version)) {
    otp.version_text = bytecode::as_text(bytecode::MappedFile(version).bytes());
  }
  return otp;
}

// The folder may be the root, its bin folder, or a prefix such as /usr or /usr/bin.
std::optional<Otp> installation_near(const fs::path& folder) {
  for (const char* relative : {".", "..", "lib/erlang", "../lib/erlang"}) {
    if (auto otp = installation_in(folder / relative)) return otp;
  }
  return {};
}

std::optional<Otp> packed_library(const fs::path& path) {
  if (!fs::is_regular_file(path)) return {};
  const bytecode::MappedFile file(path);
  if (!bytecode::Archive::has_signature(file.bytes())) return {};
  const bytecode::Archive archive(file.bytes());
  const int release = std::atoi(std::string(archive.otp_release()).c_str());
  Otp otp{path, true, release, std::string(archive.erts_version()), {}};
  if (const auto version = archive.find_file(otp.version_file()))
    otp.version_text = bytecode::as_text(version->contents);
  return otp;
}

}  // namespace

Otp choose_otp(const std::string& named, int oldest_release) {
  oldest_release = std::max(oldest_release, kOldestRelease);
  const std::string need = "the program needs the libraries of OTP " + std::to_string(oldest_release) + " or later";
  if (!named.empty()) {
    const auto otp = fs::is_directory(named) ? installation_near(named) : packed_library(named);
    if (!otp) throw std::runtime_error("--otp " + named + ": not an installation of Erlang/OTP");
    if (otp->release >= oldest_release) return *otp;
    throw std::runtime_error(need + ", but --otp names OTP " + std::to_string(otp->release));
  }
  if (const auto erl = find_on_path("erl")) {
    const auto otp = installation_near(erl->parent_path());
    if (otp && otp->release >= oldest_release) return *otp;
  }
  const auto own = packed_library(own_executable().parent_path().parent_path() / "lib/clause/otp.cbc");
  if (own && own->release >= oldest_release) return *own;
  throw std::runtime_error(need + "; name an installation with --otp");
}

}  // namespace clause::pack
