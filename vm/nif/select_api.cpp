// vm/nif/select_api.cpp: enif_select(), which sends a message when a library's descriptor is ready.
//
// The I/O thread watches a duplicate, since the descriptor itself is the library's to close.
// Threads: any; messages are sent by the I/O thread. One lock guards every selection.

#include <climits>
#include <mutex>
#include <unordered_map>

#include "ports/descriptors.h"
#include "ports/watch.h"
#include "vm/memory/parcel.h"
#include "vm/nif/resources.h"
#include "vm/process/messages.h"

namespace clause::nif {
namespace {

struct Direction {
  int flag;
  int cancelled;
  const char* event;
  void (ports::Watch::*wait)(std::shared_ptr<ports::Waiter>);
};
constexpr std::array<Direction, 3> kDirections{{
    {ERL_NIF_SELECT_READ, ERL_NIF_SELECT_READ_CANCELLED, "ready_input", &ports::Watch::when_readable},
    {ERL_NIF_SELECT_WRITE, ERL_NIF_SELECT_WRITE_CANCELLED, "ready_output", &ports::Watch::when_writable},
    {ERL_NIF_SELECT_ERROR, ERL_NIF_SELECT_ERROR_CANCELLED, "ready_error", &ports::Watch::when_failed},
}};

constinit std::mutex selections_mutex;

// One direction of one descriptor. A wait cannot be withdrawn, so a cancel only drops the message.
struct Request final : ports::Waiter {
  void ready() override {
    const std::lock_guard lock(selections_mutex);
    is_waiting = false;
    if (!pid.is_none()) send_message(pid, message.term());
    cancel();
  }

  // Gives whether a message was still to be sent.
  bool cancel() {
    message = Parcel();
    return !std::exchange(pid, Term::none()).is_none();
  }

  Term pid = Term::none();
  Parcel message;
  bool is_waiting = false;
};

// Keeps the resource alive until the library says stop.
class Selection {
public:
  Selection(NativeResource& resource, std::shared_ptr<ports::Watch> watch)
      : resource_(resource), watch_(std::move(watch)) {
    resource.retain();
    for (auto& request : requests_) request = std::make_shared<Request>();
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  ~Selection() {
    cancel(~0);
    resource_.release();
  }

  bool is_of(const NativeResource& resource) const { return &resource == &resource_; }

  void request(size_t direction, Term pid, Term message) {
    Request& request = *requests_[direction];
    request.pid = pid;
    request.message = Parcel(message);
    if (std::exchange(request.is_waiting, true)) return;
    // The first wait makes the descriptor non-blocking, which is the library's to decide.
    const bool blocks = !std::exchange(has_waited_, true) && ports::system::is_blocking(watch_->descriptor());
    (*watch_.*kDirections[direction].wait)(requests_[direction]);
    if (blocks) ports::system::set_blocking(watch_->descriptor(), true);
  }

  // Gives the flags of the requests that were cancelled.
  int cancel(int mode) {
    int cancelled = 0;
    for (size_t index = 0; index < kDirections.size(); ++index) {
      if ((mode & kDirections[index].flag) != 0 && requests_[index]->cancel())
        cancelled |= kDirections[index].cancelled;
    }
    return cancelled;
  }

private:
  NativeResource& resource_;
  const std::shared_ptr<ports::Watch> watch_;
  std::array<std::shared_ptr<Request>, kDirections.size()> requests_;
  bool has_waited_ = false;
};

// Never destroyed: other threads may still be running when the program exits.
std::unordered_map<int, Selection>& selections() {
  static auto* const by_descriptor = new std::unordered_map<int, Selection>;
  return *by_descriptor;
}

int failure(int flag) { return INT_MIN | flag; }

int cancel(int descriptor, int mode, bool forgets) {
  const std::lock_guard lock(selections_mutex);
  const auto found = selections().find(descriptor);
  if (found == selections().end()) return 0;
  const int cancelled = found->second.cancel(mode);
  if (forgets) selections().erase(found);
  return cancelled;
}

// On Windows an event is a pointer.
template <class Event>
int descriptor_of(Event event) {
  return static_cast<int>((intptr_t)event);  // NOLINT(*-casting): no one named cast takes both
}

int stop(ErlNifEvent event, NativeResource& resource) {
  resource.retain();  // the selection may hold the last count
  const int cancelled = cancel(descriptor_of(event), ~0, /*forgets=*/true);
  if (const auto callbacks = resource.type().callbacks(); callbacks->stop != nullptr) {
    call_back(callbacks->library(), [&](ErlNifEnv* environment) {
      callbacks->stop(environment, resource.bytes(), event, /*is_direct_call=*/1);
    });
  }
  resource.release();
  return ERL_NIF_SELECT_STOP_CALLED | cancelled;
}

// Needs the lock. A selection of another resource is for a descriptor that was closed without a stop.
Selection* find_or_add(int descriptor, NativeResource& resource) {
  const auto found = selections().find(descriptor);
  if (found != selections().end() && found->second.is_of(resource)) return &found->second;
  if (found != selections().end()) selections().erase(found);
  ports::UniqueDescriptor duplicate = ports::system::duplicate(descriptor);
  int error = 0;
  auto watch = duplicate ? ports::Watch::adopt(std::move(duplicate), error) : nullptr;
  return watch != nullptr ? &selections().try_emplace(descriptor, resource, std::move(watch)).first->second : nullptr;
}

int request(int descriptor, int mode, NativeResource& resource, Term pid, Term reference_or_message) {
  Heap scratch;
  const std::lock_guard lock(selections_mutex);
  Selection* selection = find_or_add(descriptor, resource);
  if (selection == nullptr) return failure(ERL_NIF_SELECT_FAILED);
  for (size_t index = 0; index < kDirections.size(); ++index) {
    if ((mode & kDirections[index].flag) == 0) continue;
    Term message = reference_or_message;
    if ((mode & ERL_NIF_SELECT_CUSTOM_MSG) == 0) {
      resource.retain();
      message =
          scratch.tuple("select"_atom, make_resource(scratch, &resource), message, intern(kDirections[index].event));
    }
    selection->request(index, pid, message);
  }
  return 0;
}

}  // namespace

extern "C" {

int enif_select_x(ErlNifEnv* env, ErlNifEvent event, ErlNifSelectFlags mode, void* object, const ErlNifPid* pid,
                  ERL_NIF_TERM message, ErlNifEnv* message_env) {
  const int descriptor = descriptor_of(event);
  if (descriptor < 0) return failure(ERL_NIF_SELECT_INVALID_EVENT);
  NativeResource& resource = NativeResource::holding(object);
  if ((mode & ERL_NIF_SELECT_STOP) != 0) return stop(event, resource);
  if ((mode & ERL_NIF_SELECT_CANCEL) != 0) return cancel(descriptor, mode, /*forgets=*/false);
  const Term receiver = pid != nullptr ? term_of(pid->pid) : env->pid;
  if (!receiver.is_local_pid()) return failure(ERL_NIF_SELECT_FAILED);
  const int result = request(descriptor, mode, resource, receiver, term_of(message));
  if (result == 0 && message_env != nullptr) enif_clear_env(message_env);
  return result;
}

int enif_select(ErlNifEnv* env, ErlNifEvent event, ErlNifSelectFlags mode, void* object, const ErlNifPid* pid,
                ERL_NIF_TERM reference) {
  return enif_select_x(env, event, mode, object, pid, reference, nullptr);
}

}  // extern "C"

}  // namespace clause::nif
