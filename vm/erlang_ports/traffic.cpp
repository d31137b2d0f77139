// vm/erlang_ports/traffic.cpp: each open port has its own counts, which are added to those of the closed ones on
// request.
#include "vm/erlang_ports/traffic.h"

#include <algorithm>

#include "vm/context/builtin.h"
#include "vm/data/integers.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"

namespace clause {
namespace {

struct Total {
  // A port that closes during the sum may be missed, and the figure must still never fall.
  uint64_t at_least(uint64_t sum) {
    uint64_t highest = reported.load();
    while (highest < sum && !reported.compare_exchange_weak(highest, sum)) {
    }
    return std::max(highest, sum);
  }

  std::atomic<uint64_t> closed{0};
  std::atomic<uint64_t> reported{0};
};

Total input, output;

Result port_traffic(Context& context) {
  uint64_t read = input.closed;
  uint64_t written = output.closed;
  for (const Term id : all_ports()) {
    const LockedPort port(id);
    if (!port) continue;
    read += port->driver().bytes_read();
    written += port->driver().bytes_accepted();
    context.charge(1);
  }
  Heap& heap = context.heap;
  return heap.tuple(make_unsigned(heap, input.at_least(read)), make_unsigned(heap, output.at_least(written)));
}

constexpr Builtin kBuiltins[] = {builtin<port_traffic>("clause_system", "port_traffic")};
const BuiltinTable table(kBuiltins);

}  // namespace

void keep_traffic_of(Port& port) {
  input.closed += port.driver().bytes_read();
  output.closed += port.driver().bytes_accepted();
}

}  // namespace clause
