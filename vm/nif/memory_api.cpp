// vm/nif/memory_api.cpp: enif_alloc() and its kin, and the environments that belong to no process.
//
// Threads: any.
#include <algorithm>
#include <cstdlib>

#include "vm/memory/memory_limit.h"
#include "vm/memory/parcel.h"
#include "vm/nif/account.h"
#include "vm/nif/api.h"
#include "vm/process/process.h"
#include "vm/support/address_space.h"

namespace clause::nif {
namespace {

constexpr size_t kBytesWorthCollecting = size_t{4} << 20;

// Precedes each block.
struct alignas(std::max_align_t) Header {
  Account* account;
  size_t bytes;  // with the header
};

struct AccountHolder final : Attachment {
  ~AccountHolder() override { account->release(); }
  size_t bytes() const override { return account->bytes(); }

  Account* const account = new Account;
};

// The account of the process whose call this thread is in, if any.
Account* charge_caller(size_t bytes) {
  ErlNifEnv* environment = ForeignCall::current();
  if (environment == nullptr || environment->pid.is_none()) return nullptr;
  if (environment->account == nullptr) environment->account = &account_of(*environment->process);
  const size_t before = environment->account->bytes();
  environment->account->retain(bytes);
  // Such memory usually hangs from small resources, which only a collection will find to be dead.
  if (before / kBytesWorthCollecting != (before + bytes) / kBytesWorthCollecting)
    environment->heap.wants_collection = true;
  return environment->account;
}

void* reallocate(Header* old, size_t size) {
  const Header before = old != nullptr ? *old : Header{};
  const size_t bytes = sizeof(Header) + size;
  const size_t growth = bytes - std::min(bytes, before.bytes);
  if (bytes < size || !allocation_fits(growth)) return nullptr;
  auto* header = static_cast<Header*>(std::realloc(old, bytes));
  if (header == nullptr) return nullptr;
  use_allowance(growth);
  if (before.account != nullptr) before.account->release(before.bytes);
  *header = {charge_caller(bytes), bytes};
  return header + 1;
}

Header* header_of(void* block) { return block != nullptr ? static_cast<Header*>(block) - 1 : nullptr; }

// Laid out like a block of enif_alloc(). OTP lets enif_free() take an empty environment, so such a mistake goes unseen.
struct IndependentEnvironment {
  Header header{};
  ErlNifEnv environment{heap};
  Heap heap;
};

}  // namespace

Account& account_of(Process& process) {
  static const char key = 0;
  std::unique_ptr<Attachment>& slot = attachment(process, &key);
  if (slot == nullptr) slot = std::make_unique<AccountHolder>();
  return *static_cast<AccountHolder&>(*slot).account;
}

extern "C" {

void* enif_alloc(size_t size) {
  void* const block = reallocate(nullptr, size);
  // OTP's allocator leaves a pointer in the first word. Some released libraries forget to initialise a limit there, and
  // work only because it is never a small number.
  constexpr int kLeftover = 0x55;
  if (block != nullptr) std::memset(block, kLeftover, std::min(size, sizeof(void*)));
  return block;
}

void* enif_realloc(void* block, size_t size) { return reallocate(header_of(block), size); }

void enif_free(void* block) {
  Header* header = header_of(block);
  if (header != nullptr && header->account != nullptr) header->account->release(header->bytes);
  std::free(header);
}

ErlNifEnv* enif_alloc_env() {
  return &(new (allocate_bytes(sizeof(IndependentEnvironment))) IndependentEnvironment)->environment;
}

void enif_free_env(ErlNifEnv* env) {
  if (env == nullptr) return;
  std::destroy_at(&env->heap);
  enif_free(env);
}

void enif_clear_env(ErlNifEnv* env) {
  std::destroy_at(&env->heap);
  std::construct_at(&env->heap);
  env->exception = Term::none();
}

ERL_NIF_TERM enif_make_copy(ErlNifEnv* env, ERL_NIF_TERM term) { return word_of(copy_term(env->heap, term_of(term))); }

size_t enif_term_size(ERL_NIF_TERM term) { return copied_size(term_of(term), Literals::copy) * sizeof(Term); }

}  // extern "C"

}  // namespace clause::nif
