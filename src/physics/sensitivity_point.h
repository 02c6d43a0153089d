// How the strain energy between a forward and an adjoint field depends on the moduli at a point.
// runtime/kernel_library.hpp describes the dialect. Tromp, Tape & Liu (2005), Geophys. J. Int. 160, 195-216.

/// The derivatives of  e : C : d  by Love's five moduli.
typedef struct {
  Real a, c, l, n, f;
} LoveProducts;

POINTWISE Real trace_of(SymTensor e) { return e.xx + e.yy + e.zz; }
POINTWISE Real contracted(SymTensor e, SymTensor d) {
  return e.xx * d.xx + e.yy * d.yy + e.zz * d.zz + 2 * (e.yz * d.yz + e.xz * d.xz + e.xy * d.xy);
}

/// The axis of symmetry is along x.
POINTWISE LoveProducts love_products(SymTensor e, SymTensor d, Vector x) {
  const Real inverse_square = reciprocal((Scalar)1 / 1024 + inner(x, x));
  const Vector e_x = applied(e, x), d_x = applied(d, x);
  const Real e_up = inner(e_x, x) * inverse_square, d_up = inner(d_x, x) * inverse_square;
  const Real e_across = trace_of(e) - e_up, d_across = trace_of(d) - d_up;
  const Real a = e_across * d_across, c = e_up * d_up, l = 4 * (inner(e_x, d_x) * inverse_square - c);
  const LoveProducts products = {a, c, l, 2 * (contracted(e, d) - a - c) - l, e_across * d_up + e_up * d_across};
  return products;
}

/// The derivative by an isotropic shear modulus, 2 dev(e) : dev(d).
POINTWISE Real shear_product(SymTensor e, SymTensor d) {
  return 2 * (contracted(e, d) - trace_of(e) * trace_of(d) * ((Scalar)1 / 3));
}

/// On the Cartesian axes: the sum of the products of the normal strains, the product of the dilatations, and
/// `shear_product`.
typedef struct {
  Real normal, bulk, shear;
} HessianProducts;

POINTWISE HessianProducts hessian_products(SymTensor e, SymTensor d) {
  const HessianProducts products = {e.xx * d.xx + e.yy * d.yy + e.zz * d.zz, trace_of(e) * trace_of(d),
                                    shear_product(e, d)};
  return products;
}

/// The energy density that `solid_response` derives from, between a displacement s with strain e and another, t with
/// strain d. The material is a general one.
POINTWISE Real mutual_energy(PointMaterial material, Vector x, Vector s, SymTensor e, Vector t, SymTensor d) {
  const Real zero = {0}, inverse_square = reciprocal(inner(x, x)), s_up = inner(s, x), t_up = inner(t, x);
  const SymTensor none = {zero, zero, zero, zero, zero, zero};
  const Real e_across = trace_of(e) - inner(applied(e, x), x) * inverse_square;
  const Real d_across = trace_of(d) - inner(applied(d, x), x) * inverse_square;
  return contracted(plus_general_stress(none, material, e), d) + material.value[3] * s_up * t_up * inverse_square -
         material.value[2] * (s_up * d_across + t_up * e_across);
}
