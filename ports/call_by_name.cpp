// ports/call_by_name.cpp: the keys that a call queues for.
//
// Threads: see the header.
#include "ports/call_by_name.h"

#include <string_view>

#include "ports/blocking_pool.h"

namespace clause::ports {
namespace {

std::string last_part(std::string_view path) {
  const std::string_view separators = kHasDrives ? "/\\" : "/";
  path = path.substr(0, path.find_last_not_of(separators) + 1);
  return std::string(path.substr(path.find_last_of(separators) + 1));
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
  const Uncancellable uncancellable;
  std::vector<FileTurn::Claim> claims;
  for (const auto& [path, access] : names_) {
    FileInfo info;
    if (read_status(path, Links::follow, info) != 0 || info.type == FileType::directory) continue;
    if (info.type != FileType::regular) {
      end();
      return false;
    }
    claims.push_back({key_of(info.id()), access});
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
