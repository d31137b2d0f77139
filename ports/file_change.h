// ports/file_change.h: keeps the end of the program from cutting a change to a regular file short.
//
// Threads: any thread may make or drop one.
#pragma once

namespace clause::ports {

class FileChange {
public:
  FileChange();
  FileChange(const FileChange&) = delete;
  FileChange& operator=(const FileChange&) = delete;
  ~FileChange();

  // The program is ending and will not wait, so the change must not begin. Never so while another change lasts.
  bool is_too_late() const { return too_late_; }

  // Waits until no change lasts. Every later one is too late.
  static void finish_all();

private:
  bool too_late_;
};

}  // namespace clause::ports
