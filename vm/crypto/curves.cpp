// vm/crypto/curves.cpp: the table of named curves, and reading a curve that is given by its parameters.
//
// Threads: any.
#include "vm/crypto/curves.h"

#include <openssl/obj_mac.h>

#include <algorithm>

#include "vm/crypto/name_table.h"

namespace clause::crypto {
namespace {

struct NamedCurve {
  // Making a group takes far longer than listing the curves may, so here it is only looked for.
  bool load() {
    static const std::vector<EC_builtin_curve> known = [] {
      std::vector<EC_builtin_curve> curves(EC_get_builtin_curves(nullptr, 0));
      EC_get_builtin_curves(curves.data(), curves.size());
      return curves;
    }();
    return std::ranges::find(known, identifier, &EC_builtin_curve::nid) != known.end();
  }

  const char* name;
  int identifier;
};

// In OTP's order, because public_key takes the first when it is given none.
constexpr NamedCurve kCurves[] = {
    {"secp160k1", NID_secp160k1},
    {"secp160r1", NID_secp160r1},
    {"secp160r2", NID_secp160r2},
    {"secp192k1", NID_secp192k1},
    {"secp224k1", NID_secp224k1},
    {"secp224r1", NID_secp224r1},
    {"secp256k1", NID_secp256k1},
    {"secp384r1", NID_secp384r1},
    {"secp521r1", NID_secp521r1},
    {"secp192r1", NID_X9_62_prime192v1},
    {"prime192v1", NID_X9_62_prime192v1},
    {"prime192v2", NID_X9_62_prime192v2},
    {"prime192v3", NID_X9_62_prime192v3},
    {"prime239v1", NID_X9_62_prime239v1},
    {"prime239v2", NID_X9_62_prime239v2},
    {"prime239v3", NID_X9_62_prime239v3},
    {"secp256r1", NID_X9_62_prime256v1},
    {"prime256v1", NID_X9_62_prime256v1},
    {"wtls7", NID_wap_wsg_idm_ecid_wtls7},
    {"wtls9", NID_wap_wsg_idm_ecid_wtls9},
    {"wtls12", NID_wap_wsg_idm_ecid_wtls12},
    {"brainpoolP160r1", NID_brainpoolP160r1},
    {"brainpoolP160t1", NID_brainpoolP160t1},
    {"brainpoolP192r1", NID_brainpoolP192r1},
    {"brainpoolP192t1", NID_brainpoolP192t1},
    {"brainpoolP224r1", NID_brainpoolP224r1},
    {"brainpoolP224t1", NID_brainpoolP224t1},
    {"brainpoolP256r1", NID_brainpoolP256r1},
    {"brainpoolP256t1", NID_brainpoolP256t1},
    {"brainpoolP320r1", NID_brainpoolP320r1},
    {"brainpoolP320t1", NID_brainpoolP320t1},
    {"brainpoolP384r1", NID_brainpoolP384r1},
    {"brainpoolP384t1", NID_brainpoolP384t1},
    {"brainpoolP512r1", NID_brainpoolP512r1},
    {"brainpoolP512t1", NID_brainpoolP512t1},
    {"sect163k1", NID_sect163k1},
    {"sect163r1", NID_sect163r1},
    {"sect163r2", NID_sect163r2},
    {"sect193r1", NID_sect193r1},
    {"sect193r2", NID_sect193r2},
    {"sect233k1", NID_sect233k1},
    {"sect233r1", NID_sect233r1},
    {"sect239k1", NID_sect239k1},
    {"sect283k1", NID_sect283k1},
    {"sect283r1", NID_sect283r1},
    {"sect409k1", NID_sect409k1},
    {"sect409r1", NID_sect409r1},
    {"sect571k1", NID_sect571k1},
    {"sect571r1", NID_sect571r1},
    {"c2pnb163v1", NID_X9_62_c2pnb163v1},
    {"c2pnb163v2", NID_X9_62_c2pnb163v2},
    {"c2pnb163v3", NID_X9_62_c2pnb163v3},
    {"c2pnb176v1", NID_X9_62_c2pnb176v1},
    {"c2tnb191v1", NID_X9_62_c2tnb191v1},
    {"c2tnb191v2", NID_X9_62_c2tnb191v2},
    {"c2tnb191v3", NID_X9_62_c2tnb191v3},
    {"c2pnb208w1", NID_X9_62_c2pnb208w1},
    {"c2tnb239v1", NID_X9_62_c2tnb239v1},
    {"c2tnb239v2", NID_X9_62_c2tnb239v2},
    {"c2tnb239v3", NID_X9_62_c2tnb239v3},
    {"c2pnb272w1", NID_X9_62_c2pnb272w1},
    {"c2pnb304w1", NID_X9_62_c2pnb304w1},
    {"c2tnb359v1", NID_X9_62_c2tnb359v1},
    {"c2pnb368w1", NID_X9_62_c2pnb368w1},
    {"c2tnb431r1", NID_X9_62_c2tnb431r1},
    {"wtls3", NID_wap_wsg_idm_ecid_wtls3},
    {"wtls5", NID_wap_wsg_idm_ecid_wtls5},
    {"wtls10", NID_wap_wsg_idm_ecid_wtls10},
    {"wtls11", NID_wap_wsg_idm_ecid_wtls11},
    {"secp112r1", NID_secp112r1},
    {"secp112r2", NID_secp112r2},
    {"secp128r1", NID_secp128r1},
    {"secp128r2", NID_secp128r2},
    {"wtls6", NID_wap_wsg_idm_ecid_wtls6},
    {"wtls8", NID_wap_wsg_idm_ecid_wtls8},
    {"sect113r1", NID_sect113r1},
    {"sect113r2", NID_sect113r2},
    {"sect131r1", NID_sect131r1},
    {"sect131r2", NID_sect131r2},
    {"wtls1", NID_wap_wsg_idm_ecid_wtls1},
    {"wtls4", NID_wap_wsg_idm_ecid_wtls4},
    {"ipsec3", NID_ipsec3},
    {"ipsec4", NID_ipsec4},
};

NameTable<NamedCurve>& named_curves() {
  static auto& table = *new NameTable<NamedCurve>(kCurves);
  return table;
}

Curve curve_with_identifier(int identifier) {
  thread_local std::unordered_map<int, Curve> made;
  Curve& curve = made[identifier];
  if (curve == nullptr) curve.reset(required(EC_GROUP_new_by_curve_name(identifier)), EC_GROUP_free);
  return curve;
}

constexpr const char* kBadCurve = "Couldn't get Curve definition";

Curve explicit_curve(Tuple parts) {
  const Number field = to_number(parts[1], kBadCurve);
  const Number a = to_number(parts[2], kBadCurve);
  const Number b = to_number(parts[3], kBadCurve);
  const Number order = to_number(parts[5], kBadCurve);
  const Number cofactor = parts[6].same_word("none"_atom) ? nullptr : to_number(parts[6], kBadCurve);
  for (const BIGNUM* number : {field.get(), a.get(), b.get()}) {
    expect(BN_num_bits(number) <= OPENSSL_ECC_MAX_FIELD_BITS, kBadCurve);
  }
  const auto make = parts[0].same_word("prime_field"_atom) ? EC_GROUP_new_curve_GFp : EC_GROUP_new_curve_GF2m;
  const std::shared_ptr<EC_GROUP> curve(make(field.get(), a.get(), b.get(), nullptr), EC_GROUP_free);
  expect(curve != nullptr, kBadCurve);
  const Point generator = read_point(curve.get(), parts[4]);
  expect(generator && EC_GROUP_set_generator(curve.get(), generator.get(), order.get(), cofactor.get()) == 1,
         kBadCurve);
  // A named curve may have code of its own, which is faster.
  const int identifier = EC_GROUP_check_named_curve(curve.get(), 0, nullptr);
  return identifier > 0 ? curve_with_identifier(identifier) : curve;
}

Result list_curves(Context& context) { return named_curves().available(context.heap); }

constexpr Builtin kBuiltins[] = {operation<list_curves, "named_curves">()};
const BuiltinTable table(kBuiltins);

}  // namespace

Curve read_curve(Term term) {
  if (term.is_tuple_of(7)) return explicit_curve(Tuple(term));
  const NamedCurve* named = named_curves().find(term);
  expect(named != nullptr, kBadCurve);
  return curve_with_identifier(named->identifier);
}

Point read_point(const EC_GROUP* curve, Term encoded) {
  expect(is_key_part(encoded), "Bad point");
  const std::string bytes = key_part_bytes(encoded);
  Point point(required(EC_POINT_new(curve)));
  const bool is_valid = passed(EC_POINT_oct2point(curve, point.get(), span_of(bytes).data(), bytes.size(), nullptr)) &&
                        EC_POINT_is_at_infinity(curve, point.get()) == 0;
  return is_valid ? std::move(point) : nullptr;
}

Nanoseconds cost_of_multiplying(const EC_GROUP* curve) {
  constexpr Nanoseconds kCostOnP256 = 60'000;  // which has assembly code
  if (EC_GROUP_get_curve_name(curve) == NID_X9_62_prime256v1) return kCostOnP256;
  const auto bits = static_cast<Nanoseconds>(EC_GROUP_get_degree(curve));
  return 6 * bits * bits;
}

}  // namespace clause::crypto
