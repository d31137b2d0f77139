// vm/crypto/rsa_options.h: the paddings of RSA, and their settings.
//
// Threads: any; the options hold no term.
#pragma once

#include <openssl/rsa.h>

#include "vm/crypto/algorithms.h"

namespace clause::crypto {

class RsaOptions {
public:
  static RsaOptions for_signatures(Term list, const Digest* digest);
  static RsaOptions for_encryption(Term list);

  // The context has been set up for its operation. A setting that the padding has no use for is passed over.
  void apply(EVP_PKEY_CTX* operation) const;

private:
  void read(Term list, bool is_for_signatures);

  int padding_ = RSA_PKCS1_PADDING;
  const Digest* signature_digest_ = nullptr;
  const Digest* mask_digest_ = nullptr;
  std::optional<int> salt_size_;
  const Digest* label_digest_ = nullptr;
  std::string label_;
};

}  // namespace clause::crypto
