// vm/crypto/rsa_options.cpp: reading the options of RSA, and handing them to libcrypto.
//
// Threads: see the header.
#include "vm/crypto/rsa_options.h"

#include "vm/data/lists.h"

namespace clause::crypto {
namespace {

int padding_named(Term name, bool is_for_signatures) {
  if (name.same_word("rsa_pkcs1_padding"_atom)) return RSA_PKCS1_PADDING;
  if (name.same_word("rsa_x931_padding"_atom)) return RSA_X931_PADDING;
  if (name.same_word("rsa_no_padding"_atom)) return RSA_NO_PADDING;
  expect(name.same_word(is_for_signatures ? "rsa_pkcs1_pss_padding"_atom : "rsa_pkcs1_oaep_padding"_atom),
         "Bad padding type in option rsa_padding");
  return is_for_signatures ? RSA_PKCS1_PSS_PADDING : RSA_PKCS1_OAEP_PADDING;
}

}  // namespace

RsaOptions RsaOptions::for_signatures(Term list, const Digest* digest) {
  RsaOptions options;
  options.signature_digest_ = digest;
  options.read(list, true);
  return options;
}

RsaOptions RsaOptions::for_encryption(Term list) {
  RsaOptions options;
  if (list.is_atom()) {
    options.padding_ = padding_named(list, false);
  } else {
    options.read(list, false);
  }
  return options;
}

void RsaOptions::read(Term list, bool is_for_signatures) {
  expect(ListElements::accepts(list), "Options are not a list");
  for (const Term option : ListElements(list)) {
    expect(option.is_tuple_of(2), "Bad option");
    const Term name = Tuple(option)[0];
    const Term value = Tuple(option)[1];
    if (name.same_word("rsa_padding"_atom) || (!is_for_signatures && name.same_word("rsa_pad"_atom))) {
      padding_ = padding_named(value, is_for_signatures);
    } else if (name.same_word("rsa_mgf1_md"_atom)) {
      mask_digest_ = &digest_named(value);
    } else if (is_for_signatures) {
      expect(name.same_word("rsa_pss_saltlen"_atom), "Bad option");
      // -1 stands for the size of the digest, and -2 for any size.
      expect(value.is_small() && value.as_small() >= RSA_PSS_SALTLEN_AUTO && value.as_small() <= INT32_MAX,
             "Bad value in option rsa_pss_saltlen");
      salt_size_ = static_cast<int>(value.as_small());
    } else if (name.same_word("signature_md"_atom)) {
      signature_digest_ = &digest_named(value);
    } else if (name.same_word("rsa_oaep_md"_atom)) {
      label_digest_ = &digest_named(value);
    } else {
      expect(name.same_word("rsa_oaep_label"_atom) && is_binary(value) && is_key_part(value), "Bad option");
      label_ = key_part_bytes(value);
    }
  }
}

void RsaOptions::apply(EVP_PKEY_CTX* operation) const {
  const auto set = [](int status) { require(status > 0, "The options do not suit the operation"); };
  if (signature_digest_ != nullptr) set(EVP_PKEY_CTX_set_signature_md(operation, signature_digest_->method));
  if (padding_ == RSA_PKCS1_PADDING) return;
  set(EVP_PKEY_CTX_set_rsa_padding(operation, padding_));
  if (padding_ != RSA_PKCS1_PSS_PADDING && padding_ != RSA_PKCS1_OAEP_PADDING) return;

  if (mask_digest_ != nullptr) set(EVP_PKEY_CTX_set_rsa_mgf1_md(operation, mask_digest_->method));
  if (salt_size_) set(EVP_PKEY_CTX_set_rsa_pss_saltlen(operation, *salt_size_));
  if (label_digest_ != nullptr) set(EVP_PKEY_CTX_set_rsa_oaep_md(operation, label_digest_->method));
  if (!label_.empty()) {
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_octet_string("oaep-label", const_cast<char*>(label_.data()), label_.size()),
        OSSL_PARAM_construct_end()};
    set(EVP_PKEY_CTX_set_params(operation, parameters));
  }
}

}  // namespace clause::crypto
