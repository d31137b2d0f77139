// vm/nif/resources.cpp: making, finding and ending a library's resources.
//
// Threads: see the header.
#include "vm/nif/resources.h"

#include "vm/memory/memory_limit.h"
#include "vm/nif/deferred.h"
#include "vm/support/address_space.h"

namespace clause::nif {
namespace {

// A binary that a resource keeps alive stands for that resource too.
NativeResource* resource_behind(Term term) {
  if (!term.is(Kind::slice)) return resource_of<NativeResource>(term);
  const auto* bytes = dynamic_cast<const ResourceBytes*>(term.as<Slice>().owner.as<Handle>().shared);
  return bytes != nullptr ? &bytes->resource() : nullptr;
}

}  // namespace

// The padding lets a binary lie in the resource's own bytes.
void* NativeResource::operator new(size_t own_size, size_t size) {
  use_allowance(size);
  return allocate_bytes(own_size + size + sizeof(uint64_t));
}

void NativeResource::operator delete(void* memory) { std::free(memory); }

NativeResource* NativeResource::create(ErlNifResourceType& type, size_t size) {
  return new (size) NativeResource(type, size);
}

NativeResource::NativeResource(ErlNifResourceType& type, size_t size) : type_(type), size_(size) {
  type.retain();
  weight = sizeof(NativeResource) + size;
}

void NativeResource::destroy() {
  if (std::exchange(is_dying_, true)) return;  // its destructor has kept and released it
  defer([this] {
    remove_monitors_of(*this);
    if (const auto callbacks = type_.callbacks(); callbacks->dtor != nullptr) {
      call_back(callbacks->library(), [&](ErlNifEnv* environment) { callbacks->dtor(environment, bytes()); });
    }
    Resource::destroy();
  });
}

extern "C" {

void* enif_alloc_resource(ErlNifResourceType* type, size_t size) {
  return NativeResource::create(*type, size)->bytes();
}

void enif_keep_resource(void* object) { NativeResource::holding(object).retain(); }

void enif_release_resource(void* object) { NativeResource::holding(object).release(); }

size_t enif_sizeof_resource(void* object) { return NativeResource::holding(object).size(); }

ERL_NIF_TERM enif_make_resource(ErlNifEnv* env, void* object) {
  NativeResource& resource = NativeResource::holding(object);
  resource.retain();
  return word_of(make_resource(env->heap, &resource));
}

int enif_get_resource(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ErlNifResourceType* type, void** object) {
  NativeResource* resource = resource_behind(term_of(term));
  if (resource == nullptr || &resource->type() != type) return 0;
  *object = resource->bytes();
  return 1;
}

int enif_dynamic_resource_call(ErlNifEnv* env, ERL_NIF_TERM module, ERL_NIF_TERM name, ERL_NIF_TERM term, void* data) {
  NativeResource* resource = resource_of<NativeResource>(term_of(term));
  if (resource == nullptr) return 1;
  const ErlNifResourceType& type = resource->type();
  const auto callbacks = type.callbacks();
  if (word_of(type.module) != module || word_of(type.name) != name || callbacks->dyncall == nullptr) return 1;
  // The callback works in the caller's environment, but has its own library's private data.
  Library* const callers = std::exchange(env->library, callbacks->library());
  callbacks->dyncall(env, resource->bytes(), data);
  env->library = callers;
  return 0;
}

}  // extern "C"

}  // namespace clause::nif
