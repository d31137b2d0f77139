// vm/nif/monitors.cpp: resources that watch processes. A monitor does not keep its resource alive.
//
// Threads: any. One lock guards both ends of every monitor. A `down` callback runs on the exiting process's thread.
#include <mutex>

#include "vm/builtins/native_watchers.h"
#include "vm/context/process_hooks.h"
#include "vm/data/lists.h"
#include "vm/nif/resources.h"
#include "vm/support/three_way.h"

namespace clause::nif {
namespace {

// Never destroyed: other threads may still be running when the program exits.
struct Watchers {
  std::mutex mutex;
  std::map<std::pair<uint64_t, int64_t>, NativeResource*> by_pid_and_number;
};
Watchers& watchers() {
  static auto* const all = new Watchers;
  return *all;
}

ErlNifMonitor monitor_with(int64_t number) {
  ErlNifMonitor monitor{};
  std::memcpy(monitor.data, &number, sizeof number);
  return monitor;
}

int64_t number_of(const ErlNifMonitor& monitor) {
  int64_t number = 0;
  std::memcpy(&number, monitor.data, sizeof number);
  return number;
}

// Ends one monitor of the process, and gives its resource with a count. Null if none is left.
NativeResource* take_watcher(Term pid, int64_t& number) {
  const std::lock_guard lock(watchers().mutex);
  auto& all = watchers().by_pid_and_number;
  for (auto entry = all.lower_bound({pid.bits(), 0}); entry != all.end() && entry->first.first == pid.bits();) {
    NativeResource* resource = entry->second;
    number = entry->first.second;
    resource->monitors->erase(number);
    entry = all.erase(entry);
    if (resource->try_retain()) return resource;
  }
  return nullptr;
}

void tell_watchers(Context& context, Term /*reason*/) {
  int64_t number = 0;
  while (NativeResource* resource = take_watcher(context.id, number)) {
    ErlNifPid pid{word_of(context.id)};
    ErlNifMonitor monitor = monitor_with(number);
    if (const auto callbacks = resource->type().callbacks(); callbacks->down != nullptr) {
      call_back(callbacks->library(),
                [&](ErlNifEnv* environment) { callbacks->down(environment, resource->bytes(), &pid, &monitor); });
    }
    resource->release();
  }
}

Term list_watchers(Heap& heap, Term pid) {
  const RefusalScope scope(Refusals::forbidden);  // or a count would be lost
  ListBuilder list(heap);
  const std::lock_guard lock(watchers().mutex);
  const auto& all = watchers().by_pid_and_number;
  for (auto entry = all.lower_bound({pid.bits(), 0}); entry != all.end() && entry->first.first == pid.bits(); ++entry) {
    if (entry->second->try_retain()) list.push(make_resource(heap, entry->second));
  }
  return list.finish();
}

const ExitHook exit_hook(tell_watchers);

}  // namespace

void remove_monitors_of(NativeResource& resource) {
  if (resource.monitors == nullptr) return;  // it is set only by those who hold a count
  const std::lock_guard lock(watchers().mutex);
  for (const auto& [number, pid] : std::exchange(*resource.monitors, {})) {
    watchers().by_pid_and_number.erase({pid.bits(), number});
  }
}

extern "C" {

int enif_monitor_process(ErlNifEnv* /*env*/, void* object, const ErlNifPid* target, ErlNifMonitor* monitor) {
  NativeResource& resource = NativeResource::holding(object);
  if (resource.type().callbacks()->down == nullptr) return -1;
  const Term pid = term_of(target->pid);
  const std::lock_guard lock(watchers().mutex);
  if (!pid.is_local_pid() || resource.count() == 0 || !exit_hook.arm(pid)) return 1;
  list_native_watchers = list_watchers;
  const int64_t number = next_reference_number().as_small();
  if (resource.monitors == nullptr) resource.monitors = std::make_unique<std::map<int64_t, Term>>();
  resource.monitors->emplace(number, pid);
  watchers().by_pid_and_number[{pid.bits(), number}] = &resource;
  if (monitor != nullptr) *monitor = monitor_with(number);
  return 0;
}

int enif_demonitor_process(ErlNifEnv* /*env*/, void* object, const ErlNifMonitor* monitor) {
  NativeResource& resource = NativeResource::holding(object);
  const std::lock_guard lock(watchers().mutex);
  if (resource.monitors == nullptr) return 1;
  const auto entry = resource.monitors->extract(number_of(*monitor));
  if (entry.empty()) return 1;
  watchers().by_pid_and_number.erase({entry.mapped().bits(), entry.key()});
  return 0;
}

int enif_compare_monitors(const ErlNifMonitor* left, const ErlNifMonitor* right) {
  return three_way(number_of(*left), number_of(*right));
}

ERL_NIF_TERM enif_make_monitor_term(ErlNifEnv* env, const ErlNifMonitor* monitor) {
  return word_of(reference_with_number(env->heap, Term::small(number_of(*monitor))));
}

}  // extern "C"

}  // namespace clause::nif
