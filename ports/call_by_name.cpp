// ports/call_by_name.cpp: the keys that a call queues for.
//
// Threads: see the header.
#include "ports/call_by_name.h"

#include <string_view>

namespace clause::ports {
namespace {

std::string last_part(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return std::string(path.substr(path.rfind('/') + 1));
}

// No part of a name has a slash.
std::string key_of(FileId file) { return std::to_string(file.device) + '/' + std::to_string(file.inode); }

}  // namespace

CallByName::CallByName(std::vector<Name> names) : names_(std::move(names)) {
  std::vector<FileTurn::Claim> claims;
  for (const auto& [path, access] : names_) {
    claims.push_back({last_part(path), access});
    if (access == Access::change && !change_) change_.emplace();
  }
  name_turn_.emplace(std::move(claims));
}

bool CallByName::claim_contents() {
  std::vector<FileTurn::Claim> claims;
  for (const auto& [path, access] : names_) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) continue;
    if (!S_ISREG(status.st_mode)) {
      end();
      return false;
    }
    claims.push_back({key_of({status.st_dev, status.st_ino}), access});
  }
  if (!claims.empty()) contents_turn_.emplace(std::move(claims)).wait();
  return true;
}

bool CallByName::try_to_claim_contents(FileId file) {
  if (!contents_turn_.emplace(std::vector<FileTurn::Claim>{{key_of(file), names_.front().access}}).has_come()) {
    contents_turn_.reset();
  }
  return contents_turn_.has_value();
}

void CallByName::end() {
  contents_turn_.reset();
  name_turn_.reset();
  change_.reset();
}

}  // namespace clause::ports
