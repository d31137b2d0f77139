// vm/observe/state_report.cpp: the text of the report that SIGQUIT and a deadlock give.
//
// Threads: see the header.
#include "vm/observe/state_report.h"

#include <map>
#include <mutex>

#include "ports/descriptors.h"
#include "ports/output_stream.h"
#include "vm/data/print.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/observe/frame_text.h"
#include "vm/process/process.h"

namespace clause {
namespace {

constexpr size_t kFramesShown = 8;
constexpr size_t kPeersShown = 8;

std::string title(Term id, Term name) {
  return format_term(id) + (name.is_none() ? "" : " (" + format_term(name) + ")");
}

std::string activity(const Process& process) {
  if (process.suspensions.load(std::memory_order_relaxed) != 0) return "is suspended";
  if (process.is_ready()) return "is running";
  switch (process.awaiting.load(std::memory_order_relaxed)) {
    case Awaiting::wake_up: return "hibernates";
    case Awaiting::reply: return "waits for a builtin to finish";
    case Awaiting::busy_port: return "waits for a busy port";
    default: return process.timeout_running ? "waits for a message or its timeout" : "waits for a message";
  }
}

std::string peers_line(const Process& process, Relation::Kind kind, const std::string& label) {
  const std::vector<const Relation*> relations = relations_of_kind(process, kind);
  if (relations.empty()) return {};
  std::string line = "    " + label;
  for (const Relation* relation : std::span(relations).first(std::min(relations.size(), kPeersShown))) {
    line += ' ' + format_term(kind == Relation::Kind::link ? relation->key : relation->peer);
  }
  if (relations.size() > kPeersShown) line += " and " + std::to_string(relations.size() - kPeersShown) + " more";
  return line + '\n';
}

std::string describe(Process& process) {
  std::string text = process_title(process) + ' ' + activity(process) + '\n';
  for (const FrameText& frame : describe_frames(process, kFramesShown)) {
    text += "    in " + frame.function + (frame.place.empty() ? "" : " (" + frame.place + ")") + '\n';
  }
  if (const size_t length = process.mailbox.length()) text += "    messages: " + std::to_string(length) + '\n';
  return text + peers_line(process, Relation::Kind::monitor, "monitors:") +
         peers_line(process, Relation::Kind::link, "links:");
}

std::string describe(Port& port) {
  Heap scratch;
  const ports::Driver& driver = port.driver();
  const std::string waits_for =
      driver.queue_size() == 0 ? "input" : std::to_string(driver.queue_size()) + " bytes to go";
  return title(port.id(), port.registered_name()) + ' ' + format_term(port.describe(scratch)) + " waits for " +
         waits_for + "\n    owner: " + format_term(port.owner()) +
         "\n    bytes: " + std::to_string(driver.bytes_read()) + " in, " + std::to_string(driver.bytes_accepted()) +
         " out\n";
}

class Report {
public:
  void add(Process& process) {
    std::string text = describe(process);
    const std::lock_guard lock(mutex_);
    by_pid_.emplace(process.id.identity_number(), std::move(text));
  }

  void print(const std::string& heading) const {
    std::string text = "clause-vm: " + heading + '\n';
    for (const auto& [number, entry] : by_pid_) text += entry;
    for (const Term id : all_ports()) {
      if (const LockedPort port{id}) text += describe(*port);
    }
    ports::print_output_regardless(ports::kStandardError, text);
    ports::flush_output();
  }

private:
  std::mutex mutex_;
  std::map<uint64_t, std::string> by_pid_;
};

}  // namespace

std::string process_title(Process& process) {
  const Term name = LockedInbox(process.inbox)->name;
  return title(process.id, name);
}

void report_state(std::string heading, std::function<void()> then) {
  const auto report = std::make_shared<Report>();
  run_on_every_process([report](Context& context) { report->add(Process::of(context)); },
                       [report, heading = std::move(heading), then = std::move(then)] {
                         report->print(heading);
                         if (then) then();
                       });
}

}  // namespace clause
