// ports/call_by_name.h: makes calls on one file take effect one after another, each of them whole.
//
// Threads: made on the caller's thread, which fixes the order, and then used by one thread at a time.
//
// A call takes two turns. The first goes by the last part of each name, which is known without asking the system and
// is the same however the folder is spelled; waiting for it takes no thread. The second goes by the file's identity,
// and so is contended only through links. A call on a FIFO or a device may never return, and gives up both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ports/file_change.h"
#include "ports/file_system.h"
#include "ports/file_turn.h"

namespace clause::ports {

class CallByName {
public:
  struct Name {
    std::string path;
    Access access;
  };

  explicit CallByName(std::vector<Name> names);

  const std::string& path(size_t index = 0) const { return names_[index].path; }
  bool is_too_late() const { return change_ && change_->is_too_late(); }
  // Nothing below may be called before this turn has come.
  FileTurn& turn() { return *name_turn_; }

  // Waits until the files' contents are this call's. Gives false, having ended the call's turn, if one is a stream.
  bool claim_contents();
  // The same without waiting, for a regular file that is open.
  bool try_to_claim_contents(FileId file);

  void end();

private:
  std::vector<Name> names_;
  std::optional<FileChange> change_;
  std::optional<FileTurn> name_turn_;
  std::optional<FileTurn> contents_turn_;
};

}  // namespace clause::ports
