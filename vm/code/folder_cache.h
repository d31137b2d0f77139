// vm/code/folder_cache.h: the listings of the folders that were put on the code path with the option `cache`.
//
// Such a folder is listed at the first search, and files that come later are not seen until the listing is forgotten.
// Threads: any.
#pragma once

#include <span>
#include <string>

namespace clause {

// Either way, their listings are forgotten.
void set_folders_cached(std::span<const std::string> folders, bool is_cached);
void forget_folder_listings();

// Gives true for any folder that is not cached.
bool folder_may_hold(const std::string& folder, const std::string& file_name);

}  // namespace clause
