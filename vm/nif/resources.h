// vm/nif/resources.h: a library's resource: bytes of its own, which terms and the library itself keep alive.
//
// Threads: any. The type's destructor runs later than the last release, on a scheduler.
#pragma once

#include <map>

#include "vm/memory/references.h"
#include "vm/nif/resource_types.h"

namespace clause::nif {

// The library's bytes follow it.
class alignas(std::max_align_t) NativeResource final : public Resource {
public:
  static NativeResource* create(ErlNifResourceType& type, size_t size);
  static NativeResource& holding(void* bytes) { return static_cast<NativeResource*>(bytes)[-1]; }

  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(this + 1); }
  size_t size() const { return size_; }
  ErlNifResourceType& type() const { return type_; }

  // The processes that it watches, by the monitors' numbers. Guarded by the lock in monitors.cpp.
  std::unique_ptr<std::map<int64_t, Term>> monitors;

  static void* operator new(size_t own_size, size_t size);
  static void operator delete(void* memory);

private:
  NativeResource(ErlNifResourceType& type, size_t size);
  ~NativeResource() override { type_.release(); }
  void destroy() override;

  ErlNifResourceType& type_;
  const size_t size_;
  bool is_dying_ = false;
};

// Keeps a resource alive for a binary. The binary's bytes are the library's own, or a copy that is kept here.
class ResourceBytes final : public Shared {
public:
  ResourceBytes(NativeResource& resource, Buffer* copy, size_t size) : resource_(resource), copy_(copy) {
    resource.retain();
    weight = size;
  }

  NativeResource& resource() const { return resource_; }

private:
  ~ResourceBytes() override {
    if (copy_ != nullptr) copy_->release();
    resource_.release();
  }

  NativeResource& resource_;
  Buffer* const copy_;
};

void remove_monitors_of(NativeResource& resource);

}  // namespace clause::nif
