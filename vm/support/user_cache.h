// vm/support/user_cache.h: one folder of entries under the user's caches, private to the user and bounded.
//
// Entries are replaced atomically, so any number of programs can share the folder. One that is missing, full or open
// to other users costs time and nothing else: it holds no entries and takes none.
// Threads: any.
#pragma once

#include <optional>
#include <string>

#include "bytecode/bytes.h"
#include "ports/mapped_file.h"

namespace clause {

class UserCache {
public:
  explicit UserCache(std::string_view name, size_t most_entries = 1000);

  // The contents may be damaged.
  std::optional<ports::MappedFile> find(const std::string& key) const;
  // Where an entry would lie, for a caller that reads it itself. Empty if the folder cannot be trusted.
  std::string file_of(const std::string& key) const;
  // Makes room by dropping the entries that were used longest ago.
  void store(const std::string& key, bytecode::Bytes contents) const;

private:
  bool is_private() const;
  void make_folders() const;
  void prune() const;

  std::string folder_;  // empty if the user has no place for one
  size_t most_entries_;
};

}  // namespace clause
