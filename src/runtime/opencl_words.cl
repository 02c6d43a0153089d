// OpenCL's words for the portable kernels; kernel_library.hpp explains them.

#define POINTWISE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define KERNEL kernel
#define GROUP_KERNEL(threads, groups) kernel
#define GLOBAL global
#define RESTRICT restrict
#define FLOAT4(x, y, z, w) ((float4)(x, y, z, w))
#define FLOAT_BITS as_uint
#define BITS_FLOAT as_float
#define FOR_EACH_UNEVEN FOR_EACH
#define FOR_EACH(i, count) for (int i = get_global_id(0), once = 1; once && i < (count); once = 0)
#define LOCAL_INDEX ((int)get_local_id(0))
#define LOCAL_INDEX_Y ((int)get_local_id(1))
#define LOCAL_INDEX_Z ((int)get_local_id(2))
#define LOCAL_SIZE ((int)get_local_size(0))
#define LOCAL_SIZE_Y ((int)get_local_size(1))
#define LOCAL_SIZE_Z ((int)get_local_size(2))
#define GROUP_INDEX ((int)get_group_id(0))
#define GROUP_INDEX_Y ((int)get_group_id(1))
#define GROUP_INDEX_Z ((int)get_group_id(2))
#define SHARED local
#define LOCAL local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define SHARED_ADDRESS(pointer) ((uint)(size_t)(pointer))
#define ELEMENT_KERNEL kernel __attribute__((reqd_work_group_size(ELEMENT_LANES * ELEMENTS_IN_GROUP, 1, 1)))

#ifdef DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Scalar;
POINTWISE double reciprocal(double x) { return 1 / x; }
#else
typedef float Scalar;
POINTWISE float reciprocal(float x) { return native_recip(x); }
#endif
typedef Scalar Real;
