// OpenCL's words for the portable kernels.

typedef float Real;
typedef float Scalar;
#define POINTWISE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define KERNEL kernel
#define GLOBAL global
#define LOCAL local
#define SHARED local
#define RESTRICT restrict
#define FLOAT4(x, y, z, w) ((float4)(x, y, z, w))
#define FLOAT_BITS as_uint
#define BITS_FLOAT as_float
#define LOCAL_INDEX ((int)get_local_id(0))
#define GROUP_INDEX ((int)get_group_id(0))
#define SHARED_ADDRESS(pointer) ((uint)(size_t)(pointer))
#define FOR_EACH(i, count) for (int i = get_global_id(0), once = 1; once && i < (count); once = 0)
#define ELEMENT_KERNEL kernel __attribute__((reqd_work_group_size(ELEMENT_LANES * ELEMENTS_IN_GROUP, 1, 1)))

POINTWISE float reciprocal(float x) { return native_recip(x); }
