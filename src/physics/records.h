// Between vectors and the 16-byte records of a wavefield. runtime/kernel_library.hpp describes the dialect.

POINTWISE Vector xyz(float4 a) { return make_vector(a.x, a.y, a.z); }
POINTWISE float4 with_w(Vector a, float w) { return FLOAT4(a.x, a.y, a.z, w); }
