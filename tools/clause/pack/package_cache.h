// tools/clause/pack/package_cache.h: keeps lowered library applications under the user's cache folder.
//
// Each entry is an archive of one application, valid while neither its files nor this program have changed.
// A damaged entry costs time and nothing else.
#pragma once

#include "tools/clause/pack/package.h"

namespace clause::pack {

// The result lacks the original .beam files.
Package read_package_through_cache(const fs::path& ebin, const FileFilter& filter, Storage& storage);

}  // namespace clause::pack
