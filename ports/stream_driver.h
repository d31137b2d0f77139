// ports/stream_driver.h: the driver of descriptor ports and child programs.
//
// Threads: see driver.h.
// Invariant: events come in this order: data, the exit status, an unterminated last line, the end of input.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "ports/child.h"
#include "ports/doomed_group.h"
#include "ports/driver.h"
#include "ports/environment.h"
#include "ports/framer.h"

namespace clause::ports {

struct StreamOptions {
  Framing framing;
  bool reads = true;
  bool writes = true;
  bool reports_exit_status = false;
  BusyLimits busy_limits;
  ActiveMode active;
};

struct ChildOptions {
  enum class Stderr : uint8_t { inherited, merged, separate };

  std::optional<std::string> command;  // In place of the file and its arguments.
  std::string file;
  std::vector<std::string> arguments;
  std::vector<EnvironmentEdit> environment;
  std::optional<std::string> directory;
  bool uses_stdio = true;
  Stderr standard_error = Stderr::inherited;
  std::optional<std::chrono::milliseconds> kill_grace;
  bool input_ends_with_child = false;  // Even if a program that it started still holds the pipe.
};

struct StreamEvent {
  enum class Kind : uint8_t {
    none,
    held_back,  // There is data, but the caller has no room for it.
    data,
    error_data,
    passive,
    exit_status,
    end_of_input,
    finished,  // A port that reads nothing has reported its child's end.
    failure,
  };

  Kind kind = Kind::none;
  int64_t number = 0;  // The exit status or errno.
  Frame frame;         // Valid until the next call to the driver.
};

class StreamDriver final : public Driver {
public:
  explicit StreamDriver(const StreamOptions& options) : options_(options) {}

  // One of these is called once. Both return 0 or an errno.
  int open_descriptors(int input_number, int output_number, const std::weak_ptr<Waker>& waker);
  int open_child(ChildOptions child, const std::weak_ptr<Waker>& waker);

  // The port's task takes events until there is none or its budget is spent, then calls settle().
  StreamEvent next_event(bool has_room);
  void settle();

  int write(std::string_view command) override;
  void close(QueuedOutput queued, std::function<void()> done) override;
  uint64_t bytes_read() const override;

  // Closes the child's input once what is queued has been written, or has been dropped because nobody reads it.
  void close_child_input();
  Child* child() const { return child_.get(); }
  ActiveMode& active() { return options_.active; }

private:
  struct Source {
    std::shared_ptr<Input> input;
    Framer framer;
    StreamEvent::Kind kind;
    bool starved = true;  // What it holds is not a whole frame.

    std::optional<Frame> first_frame();
  };

  int write_failure() const;
  void add_source(std::shared_ptr<Input> input, StreamEvent::Kind kind);
  StreamEvent take(Source& source, const Frame& frame, bool has_room);
  std::optional<StreamEvent> take_rest(StreamEvent::Kind kind, bool has_room);
  StreamEvent next_final_event(bool has_room);

  StreamOptions options_;
  std::vector<Source> sources_;
  size_t next_source_ = 0;
  std::shared_ptr<Child> child_;
  std::shared_ptr<DoomedGroup> doomed_group_;
  bool child_input_closed_ = false;
  bool status_reported_ = false;
  bool end_reported_ = false;
};

}  // namespace clause::ports
