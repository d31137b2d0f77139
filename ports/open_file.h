// ports/open_file.h: an open file, with its read-ahead and its delayed writes.
//
// Threads: any thread that holds the lock(). A blocked call holds it too, so a scheduler takes it with Patience::none.
// Operations return 0, an errno or kWouldBlock. One that returned kWouldBlock is called again on the blocking pool with
// the same arguments, which record how far it came.
// A write to a regular file runs to its end once begun: neither a cancel nor the end of the program cuts it short.
// Invariant: at most one of the bytes read ahead and the bytes held back is not empty, unless the file cannot seek.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "ports/file_calls.h"

namespace clause::ports {

class OpenFile : public std::enable_shared_from_this<OpenFile> {
public:
  static int open(const std::string& path, const OpenModes& modes, Patience patience, std::shared_ptr<OpenFile>& file);
  // A file without a name that starts with these contents. Nothing done to it blocks.
  static int in_memory(std::string_view contents, const OpenModes& modes, std::shared_ptr<OpenFile>& file);
  // Borrows descriptor 0.
  static std::shared_ptr<OpenFile> standard_input();

  OpenFile(UniqueDescriptor descriptor, const OpenModes& modes);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  // Without patience the result may not own the lock.
  std::unique_lock<std::mutex> lock(Patience patience);
  bool is_open() const { return number_ >= 0; }
  // A pipe, a socket or a device, on which a call may block for ever.
  bool is_stream() const { return medium_ == Medium::stream; }
  int descriptor() const { return number_; }
  FileId id() const { return id_; }
  // The size of a regular file when it was opened; else 0.
  size_t initial_size() const { return initial_size_; }

  // These fill `out` from `done` on, and stop short only at the end of the file.
  int read(std::span<uint8_t> out, size_t& done, Patience patience);
  int read_at(int64_t offset, std::span<uint8_t> out, size_t& done, Patience patience);
  // Stops as soon as there is something.
  int read_some(std::span<uint8_t> out, size_t& done, Patience patience);
  // Appends up to and including the next newline.
  int read_line(std::string& line, Patience patience);

  int write(std::string_view bytes, Patience patience);
  int write_at(int64_t offset, std::string_view bytes, Patience patience);
  int seek(Origin origin, int64_t offset, int64_t& position, Patience patience);
  int truncate(Patience patience);
  int sync(bool data_only, Patience patience);
  int advise(int64_t offset, int64_t length, Advice advice, Patience patience);
  int allocate(int64_t offset, int64_t length, Patience patience);
  int read_info(FileInfo& info, Patience patience);
  int close(Patience patience);

  // Closes the file on behalf of an owner that has ended. Needs no lock, and does not wait.
  void abandon();

  // For the end of the program: writes what the regular files hold back, or the streams, on the calling thread.
  static void flush_regular_files() { flush_all(Medium::regular); }
  static void flush_streams() { flush_all(Medium::stream); }
  // The errno with which held bytes were lost when no owner was left to be told, or 0.
  static int unreported_loss();

private:
  enum class Medium : uint8_t { memory, regular, stream };

  static void flush_all(Medium medium);

  bool may_block(Patience patience) const { return patience == Patience::none && medium_ != Medium::memory; }
  std::string_view ahead() const { return std::string_view(ahead_).substr(ahead_used_); }
  int read_once(int64_t offset, std::span<uint8_t> out, size_t& count, Patience patience);
  int fill_ahead(size_t size, Patience patience);
  int write_all(int64_t offset, std::string_view& bytes);
  int write_until_cancelled(int64_t offset, std::string_view& bytes);
  void hold(std::string_view bytes);
  int flush(Patience patience);
  void flush_after_delay();
  void give_back_ahead();
  int settle(Patience patience);

  std::mutex mutex_;
  UniqueDescriptor owned_;
  int number_;
  const OpenModes modes_;
  Medium medium_ = Medium::stream;
  bool shares_standard_output_ = false;
  bool allows_quick_writes_ = false;  // Short ones, on a scheduler.
  FileId id_;
  size_t initial_size_ = 0;
  std::string ahead_;
  size_t ahead_used_ = 0;
  std::string held_;
  std::atomic<bool> owes_bytes_{false};  // Some are held, or their loss is unreported. Read without the lock.
  bool flush_scheduled_ = false;
  int late_error_ = 0;  // Of a delayed write, for the next operation to report.
};

}  // namespace clause::ports
