#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace lehmann {

/// While it lives, this thread treats denormal numbers as zero. They fill the space ahead of every wave front, and
/// x86 processors take up to a hundred times as long over them.
class FlushDenormals {
#ifdef __SSE__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace lehmann
