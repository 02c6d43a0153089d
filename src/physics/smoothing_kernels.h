// The portable kernel of fields/smoothing.hpp. runtime/kernel_library.hpp describes the dialect.
//
// A place is a unit vector and a height. The weight between two places that differ by d is exp(-d.A d / 2), where A
// is diagonal: the inverse squares of the widths.

POINTWISE float4 difference4(float4 a, float4 b) { return FLOAT4(a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w); }
POINTWISE float4 product4(float4 a, float4 b) { return FLOAT4(a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w); }
POINTWISE float inner4(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
POINTWISE float clamped(float x, float low, float high) {
  const float raised = x < low ? low : x;
  return raised > high ? high : raised;
}

/// Adds the Gaussian sums of a tree's volumes and amounts to those of each target, which are pairs in that order.
///
/// A node has two `corners` and three `links`: the size of its subtree, its first point, and its number of points if
/// it is a leaf. If it has a number in `clusters`, nine `moments` stand for all its points: their centre, and four
/// rows each for volume and amount. They multiply the terms of the weight's Taylor series in a point's offset e,
///
///     exp(u.e - e.A e / 2) = 1 + u.e + ((u.e)² - e.A e) / 2 + ...,     u = A d
KERNEL void add_gaussian_sums(int count, float sharpness, float share, float reach, GLOBAL const float4* targets,
                              GLOBAL const float* target_scales, GLOBAL const float4* corners, GLOBAL const int* links,
                              GLOBAL const int* clusters, GLOBAL const float4* moments, GLOBAL const float4* places,
                              GLOBAL const float* contents, GLOBAL float* sums) {
  FOR_EACH_UNEVEN (i, count) {
    const float4 here = targets[i];
    const float across = sharpness * target_scales[i] * target_scales[i];
    const float4 a = FLOAT4(across, across, across, sharpness);
    float volume = 0, amount = 0;
    for (int node = 0, step = 1; node < links[0]; node += step) {
      const float4 low = corners[2 * node], high = corners[2 * node + 1];
      const float4 gap = difference4(here, FLOAT4(clamped(here.x, low.x, high.x), clamped(here.y, low.y, high.y),
                                                  clamped(here.z, low.z, high.z), clamped(here.w, low.w, high.w)));
      step = links[3 * node];
      if (inner4(gap, product4(a, gap)) > reach * reach) continue;
      if (clusters[node] < 0) {
        for (int p = links[3 * node + 1]; p < links[3 * node + 1] + links[3 * node + 2]; ++p) {
          const float4 d = difference4(here, places[p]);
          const float weight = exp(-0.5F * inner4(d, product4(a, d)));
          volume += weight * contents[2 * p];
          amount += weight * contents[2 * p + 1];
        }
        step = 1;
        continue;
      }
      GLOBAL const float4* rows = moments + 9 * clusters[node];
      const float4 d = difference4(here, rows[0]), u = product4(a, d), squares = difference4(product4(u, u), a);
      const float4 mixed = FLOAT4(u.x * u.y, u.x * u.z, u.x * u.w, u.y * u.z);
      const float4 rest = FLOAT4(u.y * u.w, u.z * u.w, 1, 0);
      const float weight = exp(-0.5F * inner4(d, u));
      volume +=
          weight * (inner4(u, rows[1]) + inner4(squares, rows[2]) + inner4(mixed, rows[3]) + inner4(rest, rows[4]));
      amount +=
          weight * (inner4(u, rows[5]) + inner4(squares, rows[6]) + inner4(mixed, rows[7]) + inner4(rest, rows[8]));
    }
    sums[2 * i] += share * volume;
    sums[2 * i + 1] += share * amount;
  }
}
