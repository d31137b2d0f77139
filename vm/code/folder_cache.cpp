// vm/code/folder_cache.cpp: a sorted listing for each cached folder.
//
// Threads: any, under one mutex.
#include "vm/code/folder_cache.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "vm/code/code_files.h"

namespace clause {
namespace {

using Listing = std::optional<std::vector<std::string>>;  // nothing until the folder has been read

std::mutex listings_mutex;

std::unordered_map<std::string, Listing>& listings() {
  static auto* const all = new std::unordered_map<std::string, Listing>;
  return *all;
}

}  // namespace

void set_folders_cached(std::span<const std::string> folders, bool is_cached) {
  const std::lock_guard lock(listings_mutex);
  for (const std::string& folder : folders) {
    listings().erase(folder);
    if (is_cached) listings().try_emplace(folder);
  }
}

void forget_folder_listings() {
  const std::lock_guard lock(listings_mutex);
  for (auto& [folder, listing] : listings()) listing.reset();
}

bool folder_may_hold(const std::string& folder, const std::string& file_name) {
  const std::lock_guard lock(listings_mutex);
  const auto found = listings().find(folder);
  if (found == listings().end()) return true;
  Listing& listing = found->second;
  if (!listing) {
    listing = list_code_folder(folder);
    if (!listing) return true;
    std::ranges::sort(*listing);
  }
  return std::ranges::binary_search(*listing, file_name);
}

}  // namespace clause
