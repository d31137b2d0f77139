// vm/code/lambdas.cpp: finds or makes the lambda of each identity.
#include "vm/code/lambdas.h"

#include <map>
#include <mutex>
#include <tuple>

#include "vm/code/module.h"
#include "vm/memory/memory_limit.h"

namespace clause {
namespace {

using Key = std::tuple<uint64_t, std::array<uint8_t, 16>, uint32_t, uint32_t, uint32_t, uint32_t>;

struct Unbound {
  std::mutex mutex;
  std::multimap<Key, Lambda*> lambdas;
};

Unbound& unbound() {
  static auto* const all = new Unbound;
  return *all;
}

Key key_of(const LambdaIdentity& identity) {
  const auto& [module, md5, index, old_unique, arity, free_count] = identity;
  return {module.bits(), md5, index, old_unique, arity, free_count};
}

Lambda* make_lambda(const LambdaIdentity& identity) {
  auto* lambda = new Lambda(Callable::Type::lambda, identity.module, Term::nil(), identity.arity);
  lambda->free_count = identity.free_count;
  lambda->index = identity.index;
  lambda->old_unique = identity.old_unique;
  lambda->md5 = identity.md5;
  return lambda;
}

}  // namespace

Lambda& take_lambda(const LambdaIdentity& identity) {
  const std::lock_guard lock(unbound().mutex);
  const auto known = unbound().lambdas.extract(key_of(identity));
  return known.empty() ? *make_lambda(identity) : *known.mapped();
}

void give_back_lambda(Lambda& lambda) {
  const Key key =
      key_of({lambda.module_name, lambda.md5, lambda.index, lambda.old_unique, lambda.arity, lambda.free_count});
  const std::lock_guard lock(unbound().mutex);
  unbound().lambdas.emplace(key, &lambda);
}

const Function* body_of(const Lambda& lambda) {
  if (const Function* own = lambda.function.load(std::memory_order_acquire)) return own;
  for (const Module* version : {current_module(lambda.module_name), old_module(lambda.module_name)}) {
    if (version == nullptr) continue;
    for (const Lambda* twin : version->lambdas) {
      if (twin->index == lambda.index && twin->md5 == lambda.md5 && twin->arity == lambda.arity &&
          twin->free_count == lambda.free_count) {
        return twin->function.load(std::memory_order_acquire);
      }
    }
  }
  return nullptr;
}

const Lambda& lambda_of(Term module, const std::array<uint8_t, 16>& md5, uint32_t index, uint32_t old_unique,
                        uint32_t arity, uint32_t free_count) {
  for (const Module* version : {load_directly(module), old_module(module)}) {
    if (version == nullptr) continue;
    for (const Lambda* lambda : version->lambdas) {
      if (lambda->index == index && lambda->old_unique == old_unique && lambda->arity == arity &&
          lambda->free_count == free_count) {
        return *lambda;
      }
    }
  }
  const LambdaIdentity identity{module, md5, index, old_unique, arity, free_count};
  const std::lock_guard lock(unbound().mutex);
  const auto known = unbound().lambdas.find(key_of(identity));
  if (known != unbound().lambdas.end()) return *known->second;
  claim_memory_for_new_fun();
  return *unbound().lambdas.emplace(key_of(identity), make_lambda(identity))->second;
}

}  // namespace clause
