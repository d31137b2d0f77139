// vm/nif/thread_api.cpp: a library's own threads, locks and thread-specific data.
//
// Threads: any.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "ports/threads.h"
#include "vm/nif/api.h"

namespace clause::nif {

struct Named {
  explicit Named(const char* given) : name(given != nullptr ? given : "unknown") {}
  std::string name;
};

}  // namespace clause::nif

// NOLINTBEGIN(readability-identifier-naming): erl_nif.h names these
struct ErlDrvMutex_ : clause::nif::Named {
  using Named::Named;
  std::mutex mutex;
};

struct ErlDrvCond_ : clause::nif::Named {
  using Named::Named;
  std::condition_variable condition;
};

struct ErlDrvRWLock_ : clause::nif::Named {
  using Named::Named;
  std::shared_mutex mutex;
};

struct ErlDrvTid_ : clause::nif::Named {
  using Named::Named;
  uintptr_t thread = 0;
  void* (*body)(void*) = nullptr;  // null unless the library started the thread
  void* argument = nullptr;
  void* result = nullptr;
};
// NOLINTEND(readability-identifier-naming)

namespace clause::nif {
namespace {

constinit thread_local ErlNifTid started_thread = nullptr;

// The C library's keys would not do: it has only about a thousand.
thread_local std::vector<void*> data_by_key;

// Never destroyed: other threads may still be running when the program exits.
struct Keys {
  std::mutex mutex;
  ErlNifTSDKey made = 0;
  std::vector<ErlNifTSDKey> unused;
};
Keys& keys() {
  static auto* const all = new Keys;
  return *all;
}

void run_thread(void* thread) {
  started_thread = static_cast<ErlNifTid>(thread);
  started_thread->result = started_thread->body(started_thread->argument);
}

}  // namespace

extern "C" {

ErlNifMutex* enif_mutex_create(char* name) { return new ErlNifMutex(name); }
void enif_mutex_destroy(ErlNifMutex* mutex) { delete mutex; }
char* enif_mutex_name(ErlNifMutex* mutex) { return mutex != nullptr ? mutex->name.data() : nullptr; }
int enif_mutex_trylock(ErlNifMutex* mutex) { return mutex->mutex.try_lock() ? 0 : EBUSY; }
void enif_mutex_lock(ErlNifMutex* mutex) { mutex->mutex.lock(); }
void enif_mutex_unlock(ErlNifMutex* mutex) { mutex->mutex.unlock(); }

ErlNifCond* enif_cond_create(char* name) { return new ErlNifCond(name); }
void enif_cond_destroy(ErlNifCond* condition) { delete condition; }
char* enif_cond_name(ErlNifCond* condition) { return condition != nullptr ? condition->name.data() : nullptr; }
void enif_cond_signal(ErlNifCond* condition) { condition->condition.notify_one(); }
void enif_cond_broadcast(ErlNifCond* condition) { condition->condition.notify_all(); }

void enif_cond_wait(ErlNifCond* condition, ErlNifMutex* mutex) {
  std::unique_lock lock(mutex->mutex, std::adopt_lock);
  condition->condition.wait(lock);
  lock.release();
}

ErlNifRWLock* enif_rwlock_create(char* name) { return new ErlNifRWLock(name); }
void enif_rwlock_destroy(ErlNifRWLock* lock) { delete lock; }
char* enif_rwlock_name(ErlNifRWLock* lock) { return lock != nullptr ? lock->name.data() : nullptr; }
int enif_rwlock_tryrlock(ErlNifRWLock* lock) { return lock->mutex.try_lock_shared() ? 0 : EBUSY; }
void enif_rwlock_rlock(ErlNifRWLock* lock) { lock->mutex.lock_shared(); }
void enif_rwlock_runlock(ErlNifRWLock* lock) { lock->mutex.unlock_shared(); }
int enif_rwlock_tryrwlock(ErlNifRWLock* lock) { return lock->mutex.try_lock() ? 0 : EBUSY; }
void enif_rwlock_rwlock(ErlNifRWLock* lock) { lock->mutex.lock(); }
void enif_rwlock_rwunlock(ErlNifRWLock* lock) { lock->mutex.unlock(); }

int enif_tsd_key_create(char* /*name*/, ErlNifTSDKey* key) {
  if (key == nullptr) return EINVAL;
  const std::lock_guard lock(keys().mutex);
  if (keys().unused.empty()) keys().unused.push_back(keys().made++);
  *key = keys().unused.back();
  keys().unused.pop_back();
  return 0;
}

// Every thread must have cleared its data for the key.
void enif_tsd_key_destroy(ErlNifTSDKey key) {
  const std::lock_guard lock(keys().mutex);
  keys().unused.push_back(key);
}

void enif_tsd_set(ErlNifTSDKey key, void* data) {
  const auto index = static_cast<size_t>(key);
  if (index >= data_by_key.size()) data_by_key.resize(index + 1);
  data_by_key[index] = data;
}

void* enif_tsd_get(ErlNifTSDKey key) {
  const auto index = static_cast<size_t>(key);
  return index < data_by_key.size() ? data_by_key[index] : nullptr;
}

ErlNifThreadOpts* enif_thread_opts_create(char* /*name*/) { return new ErlNifThreadOpts{.suggested_stack_size = -1}; }
void enif_thread_opts_destroy(ErlNifThreadOpts* options) { delete options; }

int enif_thread_create(char* name, ErlNifTid* id, void* (*body)(void*), void* argument, ErlNifThreadOpts* options) {
  // The suggestion is in kilowords. Untouched stack costs nothing, so it is only ever taken to ask for more.
  constexpr int kUsualKilowords = 1024;
  const bool wants_more = options != nullptr && options->suggested_stack_size > kUsualKilowords;
  const size_t stack_bytes = wants_more ? static_cast<size_t>(options->suggested_stack_size) * 1024 * sizeof(Term) : 0;
  *id = new ErlDrvTid_(name);
  (*id)->body = body;
  (*id)->argument = argument;
  const int error = ports::start_thread(run_thread, *id, stack_bytes, (*id)->thread);
  if (error != 0) delete std::exchange(*id, nullptr);
  return error;
}

ErlNifTid enif_thread_self() {
  if (started_thread != nullptr) return started_thread;
  thread_local ErlDrvTid_ other_thread(nullptr);
  return &other_thread;
}

char* enif_thread_name(ErlNifTid id) { return id != nullptr ? id->name.data() : nullptr; }
int enif_equal_tids(ErlNifTid left, ErlNifTid right) { return left == right; }

void enif_thread_exit(void* result) {
  enif_thread_self()->result = result;
  ports::end_this_thread();
}

int enif_thread_join(ErlNifTid id, void** result) {
  const int error = id != nullptr && id->body != nullptr ? ports::join_thread(id->thread) : EINVAL;
  if (error != 0) return error;
  if (result != nullptr) *result = id->result;
  delete id;
  return 0;
}

}  // extern "C"

}  // namespace clause::nif
