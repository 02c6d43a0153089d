// Vectors and tensors of the point physics. runtime/kernel_library.hpp describes the dialect.

typedef struct {
  Real x, y, z;
} Vector;
/// Tensor components: shear is not doubled.
typedef struct {
  Real xx, yy, zz, yz, xz, xy;
} SymTensor;
/// A vector for each reference direction of an element.
typedef struct {
  Vector xi, eta, zeta;
} Triad;

POINTWISE Vector make_vector(Real x, Real y, Real z) {
  const Vector v = {x, y, z};
  return v;
}
POINTWISE Vector times(Real s, Vector a) { return make_vector(s * a.x, s * a.y, s * a.z); }
/// a + s b
POINTWISE Vector plus_times(Vector a, Real s, Vector b) {
  return make_vector(a.x + s * b.x, a.y + s * b.y, a.z + s * b.z);
}
POINTWISE Real inner(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
POINTWISE Vector crossed(Vector a, Vector b) {
  return make_vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
/// t . a
POINTWISE Vector applied(SymTensor t, Vector a) {
  return make_vector(t.xx * a.x + t.xy * a.y + t.xz * a.z, t.xy * a.x + t.yy * a.y + t.yz * a.z,
                     t.xz * a.x + t.yz * a.y + t.zz * a.z);
}
/// t + s u
POINTWISE SymTensor plus_scaled(SymTensor t, Real s, SymTensor u) {
  const SymTensor sum = {t.xx + s * u.xx, t.yy + s * u.yy, t.zz + s * u.zz,
                         t.yz + s * u.yz, t.xz + s * u.xz, t.xy + s * u.xy};
  return sum;
}
/// The upper triangle of t + a b^T.
POINTWISE SymTensor plus_dyad(SymTensor t, Vector a, Vector b) {
  const SymTensor sum = {t.xx + a.x * b.x, t.yy + a.y * b.y, t.zz + a.z * b.z,
                         t.yz + a.y * b.z, t.xz + a.x * b.z, t.xy + a.x * b.y};
  return sum;
}
/// a t.xi + b t.eta + c t.zeta
POINTWISE Vector combined(Triad t, Real a, Real b, Real c) {
  return plus_times(plus_times(times(a, t.xi), b, t.eta), c, t.zeta);
}
/// The rows of a matrix's inverse, times its determinant, from its columns.
POINTWISE Triad cofactors_of(Triad t) {
  const Triad result = {crossed(t.eta, t.zeta), crossed(t.zeta, t.xi), crossed(t.xi, t.eta)};
  return result;
}
/// sum + turn z_hat x a
POINTWISE Vector plus_turned(Vector sum, Scalar turn, Vector a) {
  return make_vector(sum.x - turn * a.y, sum.y + turn * a.x, sum.z);
}
/// The v for which  v + turn z_hat x v = a.  A step is so short that turn⁴ is far below round-off.
POINTWISE Vector unturned(Scalar turn, Vector a) {
  const Scalar scale = 1 - turn * turn;
  return make_vector(scale * (a.x + turn * a.y), scale * (a.y - turn * a.x), a.z);
}
