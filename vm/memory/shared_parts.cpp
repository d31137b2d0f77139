// vm/memory/shared_parts.cpp: walks a term, visiting each part once.
//
// Threads: see the header.
#include "vm/memory/shared_parts.h"

#include <vector>

#include "vm/memory/long_walk.h"
#include "vm/memory/shares.h"

namespace clause {

SharedParts::SharedParts(Term term) {
  std::vector<Term> pending;
  if (is_new(term)) pending.push_back(term);
  while (!pending.empty()) {
    const Term part = pending.back();
    pending.pop_back();
    words_ += part.is_cons() ? 2 : 1 + part.words()->header_size();
    if (part.is(Kind::handle) || part.is(Kind::resource)) binary_bytes_ += share_of(*part.as<Handle>().shared);
    // Last first, so that the head of a list is finished before its tail, and the stack stays short.
    const std::span<const Term> inner = parts_of(part);
    for (size_t index = inner.size(); index-- > 0;) {
      if (is_new(inner[index])) pending.push_back(inner[index]);
    }
  }
}

SharedParts::Page& SharedParts::page_of(Term part) {
  const Term key = Term::small(static_cast<int64_t>(word_number(part) / Page::kWords));
  if (latest_page_ == nullptr || !latest_page_->key.same_word(key)) {
    latest_page_ = pages_.find(key);
    if (latest_page_ == nullptr) latest_page_ = &pages_.insert(key);
  }
  return *latest_page_;
}

bool SharedParts::is_new(Term part) {
  if (part.is_immediate()) return false;
  Page& page = page_of(part);
  const size_t bit = word_number(part) % Page::kWords;
  if (!page.seen[bit]) {
    page.seen[bit] = true;
    return true;
  }
  page.seen_again[bit] = true;
  has_sharing_ = true;
  return false;
}

Term* SharedParts::copy_of(Term part) {
  if (!has_sharing_ || !page_of(part).seen_again[word_number(part) % Page::kWords]) return nullptr;
  const Term key = Term::small(static_cast<int64_t>(word_number(part)));
  Copy* known = copies_.find(key);
  return &(known != nullptr ? *known : copies_.insert(key)).copy;
}

}  // namespace clause
