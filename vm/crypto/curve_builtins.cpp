// vm/crypto/curve_builtins.cpp: ECDSA and ECDH.
//
// Threads: any.
#include "vm/crypto/curves.h"

namespace clause::crypto {
namespace {

using CurveKey = std::shared_ptr<EC_KEY>;

CurveKey empty_key(const Curve& curve) {
  CurveKey key(required(EC_KEY_new()), EC_KEY_free);
  require(EC_KEY_set_group(key.get(), curve.get()) == 1);
  return key;
}

int scalar_size(const EC_GROUP* curve) { return (EC_GROUP_order_bits(curve) + 7) / 8; }

CurveKey private_key(const Curve& curve, Term part) {
  constexpr const char* kComplaint = "Couldn't get EC private key";
  const Number scalar = to_number(part, kComplaint);
  CurveKey key = empty_key(curve);
  expect(BN_num_bytes(scalar.get()) <= scalar_size(curve.get()) && BN_is_zero(scalar.get()) == 0 &&
             EC_KEY_set_private_key(key.get(), scalar.get()) == 1,
         kComplaint);
  return key;
}

// Null unless the point lies on the curve.
CurveKey public_key(const Curve& curve, Term encoded) {
  const Point point = read_point(curve.get(), encoded);
  if (point == nullptr) return nullptr;
  CurveKey key = empty_key(curve);
  require(EC_KEY_set_public_key(key.get(), point.get()) == 1);
  return key;
}

void derive_public_key(EC_KEY* key) {
  const EC_GROUP* curve = EC_KEY_get0_group(key);
  const Point point(required(EC_POINT_new(curve)));
  require(EC_POINT_mul(curve, point.get(), EC_KEY_get0_private_key(key), nullptr, nullptr, nullptr) == 1 &&
          EC_KEY_set_public_key(key, point.get()) == 1);
}

Term key_pair(Heap& heap, const EC_KEY* key) {
  const EC_GROUP* curve = EC_KEY_get0_group(key);
  uint8_t point[1 + 2 * bytes_for(OPENSSL_ECC_MAX_FIELD_BITS)];
  const size_t size = EC_POINT_point2oct(curve, EC_KEY_get0_public_key(key), POINT_CONVERSION_UNCOMPRESSED, point,
                                         sizeof point, nullptr);
  require(size > 0);
  return heap.tuple(make_binary(heap, ByteSpan(point, size)),
                    number_to_binary(heap, EC_KEY_get0_private_key(key), scalar_size(curve)));
}

// The private key is `undefined` for a new one.
Result curve_generate(Context& context, Term curve_term, Term private_part) {
  const Curve curve = read_curve(curve_term);
  const bool is_new = private_part.same_word("undefined"_atom);
  const CurveKey key = is_new ? empty_key(curve) : private_key(curve, private_part);
  return compute(context, cost_of_multiplying(curve.get()), [key, is_new](Heap& heap) {
    if (is_new) {
      require(EC_KEY_generate_key(key.get()) == 1, "Can't generate a key pair");
    } else {
      derive_public_key(key.get());
    }
    return key_pair(heap, key.get());
  });
}

Result curve_agree(Context& context, Term curve_term, Term peer_point, Term private_part) {
  const Curve curve = read_curve(curve_term);
  const CurveKey own = private_key(curve, private_part);
  const CurveKey peer = public_key(curve, peer_point);
  require(peer != nullptr, "The public key is not on the curve");
  // Only with a cofactor can a point of the curve lie in a small subgroup, which would give away the private key.
  const bool has_cofactor = BN_is_one(EC_GROUP_get0_cofactor(curve.get())) == 0;
  return compute(context, cost_of_multiplying(curve.get()) * (has_cofactor ? 2 : 1), [=](Heap& heap) {
    require(!has_cofactor || EC_KEY_check_key(peer.get()) == 1, "The public key has the wrong order");
    const size_t size = bytes_for(static_cast<size_t>(EC_GROUP_get_degree(curve.get())));
    const NewBitstring secret = allocate_binary(heap, size);
    require(ECDH_compute_key(secret.data, size, EC_KEY_get0_public_key(peer.get()), own.get(), nullptr) > 0);
    return secret.term;
  });
}

void expect_short_binary(Term term) { expect(is_binary(term) && is_key_part(term), "Binary expected"); }

Result curve_sign(Context& context, Term curve_term, Term digest, Term private_part) {
  expect_short_binary(digest);
  const Curve curve = read_curve(curve_term);
  const auto sign = [key = private_key(curve, private_part)](Heap& heap, ByteSpan hash) {
    Output signature(heap, static_cast<size_t>(ECDSA_size(key.get())));
    unsigned size = 0;
    require(ECDSA_sign(0, hash.data(), static_cast<int>(hash.size()), signature.data(), &size, key.get()) == 1);
    return signature.finish(size);
  };
  return compute(context, cost_of_multiplying(curve.get()), sign, Bytes(digest));
}

Result curve_verify(Context& context, Term curve_term, Term digest, Term signature, Term point) {
  expect_short_binary(digest);
  expect_short_binary(signature);
  const Curve curve = read_curve(curve_term);
  const CurveKey key = public_key(curve, point);
  expect(key != nullptr, "Couldn't get ECDSA public key");
  const auto verify = [key](Heap& /*heap*/, ByteSpan hash, ByteSpan claim) {
    return Term::boolean(passed(ECDSA_verify(0, hash.data(), static_cast<int>(hash.size()), claim.data(),
                                             static_cast<int>(claim.size()), key.get())));
  };
  return compute(context, cost_of_multiplying(curve.get()), verify, Bytes(digest), Bytes(signature));
}

constexpr Builtin kBuiltins[] = {
    operation<curve_generate, "curve_generate">(),
    operation<curve_agree, "curve_agree">(),
    operation<curve_sign, "curve_sign">(),
    operation<curve_verify, "curve_verify">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
