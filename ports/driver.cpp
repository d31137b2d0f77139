// ports/driver.cpp: writing and closing, as all drivers do them.
//
// Threads: under the port's lock, except the end of a close that waits for output: that runs on the last writer.
#include "ports/driver.h"

#include "ports/exit_delay.h"
#include "ports/framer.h"

namespace clause::ports {

bool Driver::write_packet(size_t header_width, std::string_view command) {
  const std::optional<PacketHeader> header = PacketHeader::make(header_width, command.size());
  if (!header) return false;
  bytes_accepted_ += command.size();
  output_->write(header->view(), command);
  return true;
}

void Driver::write_unframed(std::string_view first, std::string_view second) {
  bytes_accepted_ += first.size() + second.size();
  output_->write(first, second);
}

void Driver::close_streams(std::vector<std::shared_ptr<Input>> inputs, QueuedOutput queued,
                           std::function<void()> done) {
  const bool lingers = queued == QueuedOutput::write && queue_size() > 0;
  if (lingers) {
    for (const auto& input : inputs) input->discard();
  }
  auto finish = [output = output_, inputs = std::move(inputs), done = std::move(done),
                 delay = lingers ? std::make_shared<ExitDelay>() : nullptr] {
    if (output) output->stop();
    for (const auto& input : inputs) input->stop();
    if (done) done();
  };
  if (lingers) {
    output_->when_drained(std::move(finish));
  } else {
    finish();
  }
}

}  // namespace clause::ports
