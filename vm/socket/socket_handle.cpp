// vm/socket/socket_handle.cpp: whose turn it is on a socket, and what happens when a process or the socket ends.
//
// Threads: any; an Alarm rings on the I/O thread. The lock of the table of interests is taken last.
#include "vm/socket/socket_handle.h"

#include <algorithm>
#include <set>

#include "ports/socket/socket_calls.h"
#include "vm/context/process_hooks.h"
#include "vm/data/compare.h"
#include "vm/process/messages.h"
#include "vm/socket/address_terms.h"

namespace clause {
namespace {

struct Release {
  void operator()(SocketHandle* handle) const { handle->release(); }
};
using HeldHandle = std::unique_ptr<SocketHandle, Release>;

HeldHandle hold(SocketHandle* handle) {
  handle->retain();
  return HeldHandle(handle);
}

// The open sockets that must hear of each process's exit: once for owning one, and once for each turn that it has.
struct Interests {
  std::mutex mutex;
  std::multiset<std::pair<uint64_t, SocketHandle*>> entries;
};

// Never destroyed, since schedulers are still running when the VM exits.
Interests& interests() {
  static auto* const table = new Interests;
  return *table;
}

void tell_sockets_of_exit(Context& context, Term /*reason*/) {
  std::vector<HeldHandle> handles;
  {
    Interests& table = interests();
    const std::lock_guard lock(table.mutex);
    auto entry = table.entries.lower_bound({context.id.bits(), nullptr});
    for (; entry != table.entries.end() && entry->first == context.id.bits(); ++entry) {
      handles.push_back(hold(entry->second));
    }
  }
  for (const HeldHandle& handle : handles) handle->process_exited(context.id);
}

const ExitHook exit_hook(tell_sockets_of_exit);

void stop_watching(Term pid, SocketHandle* handle) {
  Interests& table = interests();
  const std::lock_guard lock(table.mutex);
  table.entries.erase(table.entries.find({pid.bits(), handle}));
}

// Fails if the process is gone.
bool start_watching(Term pid, SocketHandle* handle) {
  {
    Interests& table = interests();
    const std::lock_guard lock(table.mutex);
    table.entries.emplace(pid.bits(), handle);
  }
  if (exit_hook.arm(pid)) return true;
  stop_watching(pid, handle);
  return false;
}

}  // namespace

class SocketHandle::Alarm final : public ports::Waiter {
public:
  Alarm(SocketHandle* handle, Queue& queue) : handle_(hold(handle)), queue_(queue) {}

  void ready() override {
    const Lock lock = handle_->lock();
    handle_->notify(queue_);
  }

private:
  HeldHandle handle_;
  Queue& queue_;
};

Term SocketHandle::open(Context& context, ports::UniqueDescriptor descriptor, bool is_stream) {
  int error = 0;
  std::shared_ptr<ports::Watch> watch = ports::Watch::adopt(std::move(descriptor), error);
  if (error != 0) return posix_status(context.heap, error);
  auto* const handle = new SocketHandle(std::move(watch), is_stream);
  const Term reference = make_resource(context.heap, handle);
  const Lock lock = handle->lock();
  handle->set_owner(context.id);
  handle->retain();
  return context.heap.tuple("ok"_atom, reference);
}

void SocketHandle::close() {
  Heap scratch;
  const Term socket = socket_term(scratch);
  ports::system::settle_lingering(descriptor());
  watch_.reset();
  for (Queue* const queue : {&readers_, &writers_}) {
    remove_requests(*queue, [&](const Request& request) {
      const Term reason = scratch.tuple(request.select_handle.term(), "closed"_atom);
      if (!request.is_notified) send_message(request.pid, scratch.tuple("$socket"_atom, socket, "abort"_atom, reason));
      return true;
    });
  }
  if (!registry_.is_none()) send_message(registry_, scratch.tuple("$socket"_atom, "del"_atom, socket));
  if (!owner_.is_none()) stop_watching(std::exchange(owner_, Term::none()), this);
  // A setting that is more than a word may refer to this very socket, and so keep it for ever.
  std::erase_if(settings_, [](const auto& entry) { return entry.second.words() != 0; });
  release();
}

bool SocketHandle::set_owner(Term pid) {
  if (!start_watching(pid, this)) return false;
  const Term previous = std::exchange(owner_, pid);
  if (!previous.is_none()) stop_watching(previous, this);
  return true;
}

void SocketHandle::register_with(Term registry) {
  if (!registry_.is_none()) return;
  registry_ = registry;
  Heap scratch;
  send_message(registry, scratch.tuple("$socket"_atom, "add"_atom, socket_term(scratch)));
}

Parcel& SocketHandle::setting(Term name) {
  for (auto& [key, value] : settings_) {
    if (key.same_word(name)) return value;
  }
  return settings_.emplace_back(name, Parcel()).second;
}

SocketHandle::Queue& SocketHandle::queue_for(Operation operation) {
  return operation == Operation::read || operation == Operation::accept ? readers_ : writers_;
}

// A new one is last in the queue, and waits for no message yet.
SocketHandle::Request& SocketHandle::request_of(Queue& queue, Operation operation, Term pid) {
  const auto own = std::ranges::find_if(queue.requests, [&](const Request& other) { return other.pid.same_word(pid); });
  if (own != queue.requests.end()) return *own;
  return queue.requests.emplace_back(Request{operation, pid, Parcel(Term::nil()), true});
}

bool SocketHandle::has_turn(Operation operation, Term pid) {
  Queue& queue = queue_for(operation);
  if (queue.requests.empty() || queue.requests.front().pid.same_word(pid)) return true;
  remove_requests(queue, [](const Request& request) { return !request.is_watched && !is_alive(request.pid); });
  return queue.requests.empty() || queue.requests.front().pid.same_word(pid);
}

void SocketHandle::wait(Operation operation, Term pid, Term select_handle) {
  Queue& queue = queue_for(operation);
  ++counters(operation).waits;
  Request& own = request_of(queue, operation, pid);
  own.operation = operation;
  own.select_handle = Parcel(select_handle);
  own.is_notified = false;
  serve(queue);
}

void SocketHandle::end_turn(Operation operation, Term pid) {
  remove_requests(queue_for(operation),
                  [&](const Request& request) { return request.pid.same_word(pid) && !request.is_held; });
}

void SocketHandle::hold_turn(Term pid) {
  request_of(writers_, Operation::write, pid).is_held = true;
  serve(writers_);
}

void SocketHandle::release_turn(Term pid) {
  remove_requests(writers_, [&](const Request& request) { return request.pid.same_word(pid); });
}

Term SocketHandle::cancel(Term select_handle) {
  Term result = "not_found"_atom;
  for (Queue* const queue : {&readers_, &writers_}) {
    remove_requests(*queue, [&](const Request& request) {
      if (!equal(request.select_handle.term(), select_handle)) return false;
      result = request.is_notified ? "select_sent"_atom : "ok"_atom;
      return true;
    });
  }
  return result;
}

size_t SocketHandle::count_waiting(Operation operation) const {
  const auto matches = [&](const Request& request) { return request.operation == operation; };
  return static_cast<size_t>(std::ranges::count_if(readers_.requests, matches) +
                             std::ranges::count_if(writers_.requests, matches));
}

void SocketHandle::process_exited(Term pid) {
  const Lock held = lock();
  if (!is_open()) return;
  if (owner_.same_word(pid)) return close();
  end_turn(Operation::read, pid);
  release_turn(pid);
}

template <class Predicate>
void SocketHandle::remove_requests(Queue& queue, Predicate predicate) {
  std::erase_if(queue.requests, [&](const Request& request) {
    if (!predicate(request)) return false;
    if (request.is_watched) stop_watching(request.pid, this);
    return true;
  });
  serve(queue);
}

// Sees to it that the first in the queue is notified, and cannot keep the turn by exiting.
void SocketHandle::serve(Queue& queue) {
  std::vector<Request>& requests = queue.requests;
  while (requests.size() > 1 && !requests.front().is_watched) {
    requests.front().is_watched = start_watching(requests.front().pid, this);
    if (!requests.front().is_watched) requests.erase(requests.begin());
  }
  if (requests.empty() || requests.front().is_notified || std::exchange(queue.is_armed, true)) return;
  auto alarm = std::make_shared<Alarm>(this, queue);
  if (&queue == &readers_) {
    watch_->when_readable(std::move(alarm));
  } else {
    watch_->when_writable(std::move(alarm));
  }
}

void SocketHandle::notify(Queue& queue) {
  queue.is_armed = false;
  if (queue.requests.empty()) return;
  Request& first = queue.requests.front();
  if (std::exchange(first.is_notified, true)) return;
  Heap scratch;
  send_message(first.pid,
               scratch.tuple("$socket"_atom, socket_term(scratch), "select"_atom, first.select_handle.term()));
}

Term SocketHandle::socket_term(Heap& heap) {
  retain();
  return heap.tuple("$socket"_atom, make_resource(heap, this));
}

}  // namespace clause
