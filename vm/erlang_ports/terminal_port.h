// vm/erlang_ports/terminal_port.h: stands for the driver through which OTP 25's user_drv reaches the terminal. The port
// only passes its commands on, to a process of stdlib/terminal/clause_terminal_port.erl.
//
// Threads: see port.h.
#pragma once

#include "vm/erlang_ports/port.h"

namespace clause {

// The command that open_port/2 knows it by.
inline constexpr std::string_view kTerminalDriver = "tty_sl -c -e";

class TerminalPort final : public Port, private ports::Driver {
public:
  explicit TerminalPort(Term server) : server_(server) {}

  ports::Driver& driver() override { return *this; }
  Term describe(Heap& heap) const override;

private:
  bool deliver() override { return false; }
  int write(std::string_view command) override;
  void close(ports::QueuedOutput queued, std::function<void()> done) override;
  uint64_t bytes_read() const override { return 0; }

  const Term server_;
};

}  // namespace clause
