// vm/erlang_ports/stream_port.h: a port that open_port/2 makes: inherited descriptors, or a child program.
//
// Threads: see port.h.
#pragma once

#include <string>

#include "vm/erlang_ports/open_request.h"
#include "vm/erlang_ports/port.h"

namespace clause {

class StreamPort final : public Port {
public:
  explicit StreamPort(const OpenRequest& request);

  // Opens the descriptors or starts the child. Returns 0 or an errno.
  int start(OpenRequest request);

  ports::StreamDriver& driver() override { return driver_; }
  Term describe(Heap& heap) const override;
  Term os_pid() override;

private:
  bool deliver() override;
  void act_on(Heap& scratch, const ports::StreamEvent& event);
  Term data_term(Heap& heap, const ports::Frame& frame) const;

  ports::StreamDriver driver_;
  const std::string name_;
  const bool binary_;
  const bool stays_open_at_end_;
};

}  // namespace clause
