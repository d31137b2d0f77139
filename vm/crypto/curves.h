// vm/crypto/curves.h: the elliptic curves of ECDSA and ECDH, and their points.
//
// Threads: any. A curve does not change once it is made.
#pragma once

#include <openssl/ec.h>

#include "vm/crypto/operation.h"

namespace clause::crypto {

using Curve = std::shared_ptr<const EC_GROUP>;
using Point = Owned<EC_POINT, EC_POINT_free>;

// A name, or {prime_field | binary_field, PrimeOrPolynomial, A, B, Generator, Order, Cofactor | none}.
Curve read_curve(Term term);

// Null unless the bytes are a finite point of the curve.
Point read_point(const EC_GROUP* curve, Term encoded);

Nanoseconds cost_of_multiplying(const EC_GROUP* curve);

}  // namespace clause::crypto
