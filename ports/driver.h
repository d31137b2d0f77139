// ports/driver.h: what every kind of port asks of the I/O side.
//
// Threads: a driver is used under its port's lock, and never waits. What happens meanwhile on the I/O thread or the
// pool is only recorded there; the port is woken, and its task collects it from the driver.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "ports/input.h"
#include "ports/output.h"

namespace clause::ports {

enum class QueuedOutput : uint8_t { write, discard };

class Driver {
public:
  virtual ~Driver() = default;

  // Frames a command and accepts it whole. Returns 0, or the errno of a command that can never be written.
  virtual int write(std::string_view command) = 0;

  // Ends input at once. `done` is called, on any thread or from within this call, when no output is left.
  virtual void close(QueuedOutput queued, std::function<void()> done) = 0;

  virtual uint64_t bytes_read() const = 0;
  uint64_t bytes_accepted() const { return bytes_accepted_; }
  size_t queue_size() const { return output_ ? output_->queued() : 0; }
  bool busy() const { return output_ && output_->busy(); }

protected:
  const std::shared_ptr<Output>& output() const { return output_; }
  void set_output(std::shared_ptr<Output> output) { output_ = std::move(output); }

  // Writes a command behind a header of this width. Returns false if it is too long for that.
  bool write_packet(size_t header_width, std::string_view command);
  void write_unframed(std::string_view first, std::string_view second);

  // The common part of close(). The inputs stay open until the output has gone, lest the peer die of a broken pipe.
  void close_streams(std::vector<std::shared_ptr<Input>> inputs, QueuedOutput queued, std::function<void()> done);

private:
  std::shared_ptr<Output> output_;
  uint64_t bytes_accepted_ = 0;
};

}  // namespace clause::ports
