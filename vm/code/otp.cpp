// vm/code/otp.cpp: recognises installations of OTP, and packed libraries.
#include "vm/code/otp.h"

#include <algorithm>
#include <cstdlib>

#include "bytecode/archive.h"
#include "ports/mapped_file.h"
#include "ports/this_program.h"

namespace clause {

namespace {

namespace fs = std::filesystem;

constexpr int kOldestRelease = 25;

// An upgraded installation keeps its older releases; this file names the current one: "ERTS_VERSION RELEASE".
std::optional<Otp> installation_in(const fs::path& root) {
  const fs::path current = root / "releases/start_erl.data";
  if (!fs::is_regular_file(current) || !fs::is_directory(root / "lib")) return {};
  const std::string text(bytecode::as_text(ports::MappedFile(current).bytes()));
  const size_t space = text.find(' ');
  if (space == std::string::npos) return {};
  Otp otp{fs::canonical(root), false, std::atoi(text.c_str() + space), text.substr(0, space), {}};
  if (const fs::path version = root / otp.version_file(); fs::is_regular_file(version)) {
    otp.version_text = bytecode::as_text(ports::MappedFile(version).bytes());
  }
  return otp;
}

// The folder may be the root, its bin folder, a prefix such as /usr or /usr/bin, or erts-VERSION/bin, which OTP puts
// first on the PATH of the programs that it starts.
std::optional<Otp> installation_near(const fs::path& folder) {
  for (const char* relative : {".", "..", "lib/erlang", "../lib/erlang", "../.."}) {
    if (auto otp = installation_in(folder / relative)) return otp;
  }
  return {};
}

std::optional<Otp> packed_library(const fs::path& path) {
  if (!fs::is_regular_file(path)) return {};
  const ports::MappedFile file(path);
  if (!bytecode::Archive::has_signature(file.bytes())) return {};
  const bytecode::Archive archive(file.bytes());
  const int release = std::atoi(std::string(archive.otp_release()).c_str());
  Otp otp{path, true, release, std::string(archive.erts_version()), {}};
  if (const auto version = archive.find_file(otp.version_file()))
    otp.version_text = bytecode::as_text(version->contents);
  return otp;
}

std::optional<Otp> otp_at(const fs::path& path) {
  return fs::is_directory(path) ? installation_near(path) : packed_library(path);
}

std::optional<Otp> otp_on_path() {
  for (const fs::path& folder : folders_in_variable("PATH")) {
    if (!ports::may_execute((folder / "erl").string())) continue;
    const fs::path erl = fs::canonical(folder / "erl");
    if (erl.filename() != "clause-vm") return installation_near(erl.parent_path());
  }
  return {};
}

}  // namespace

Otp choose_otp(const std::string& named, int oldest_release) {
  oldest_release = std::max(oldest_release, kOldestRelease);
  const std::string need = "the program needs the libraries of OTP " + std::to_string(oldest_release) + " or later";
  if (!named.empty()) {
    const auto otp = otp_at(named);
    if (!otp) throw std::runtime_error("--otp " + named + ": not an installation of Erlang/OTP");
    if (otp->release >= oldest_release) return *otp;
    throw std::runtime_error(need + ", but --otp names OTP " + std::to_string(otp->release));
  }
  if (const char* chosen = std::getenv("CLAUSE_OTP"); chosen != nullptr && *chosen != '\0') {
    const auto otp = otp_at(chosen);
    if (!otp) throw std::runtime_error(std::string("CLAUSE_OTP=") + chosen + ": not an installation of Erlang/OTP");
    if (otp->release >= oldest_release) return *otp;
  }
  if (const auto otp = otp_on_path(); otp && otp->release >= oldest_release) return *otp;
  const auto own = packed_library(installation_prefix() / "lib/clause/otp.cbc");
  if (own && own->release >= oldest_release) return *own;
  throw std::runtime_error(need + "; name an installation with --otp");
}

fs::path installation_prefix() { return ports::system::own_executable().parent_path().parent_path(); }

std::vector<fs::path> folders_in_variable(const char* name) {
  const char* value = std::getenv(name);
  std::vector<fs::path> folders;
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(ports::system::kListSeparator));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace clause
