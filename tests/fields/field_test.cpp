#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <map>

#include "base/gll.hpp"
#include "base/units.hpp"
#include "cpu/cpu_backend.hpp"
#include "fields/model_update.hpp"
#include "fields/parted_fields.hpp"
#include "fields/smoothing.hpp"
#include "gpu/devices.hpp"

namespace lehmann {
namespace {

constexpr double surface = 6371;

/// A block of a shell, `width` km on a side at its top and centred on the rows of `axes`, of which the last is up.
struct Block {
  double width, thickness;
  int across, down;  ///< Elements.
  Mat3 axes = identity_matrix;

  /// Each coordinate runs from -1 to 1.
  [[nodiscard]] Vec3 position(double x, double y, double z) const {
    const Vec3 up = normalized(axes[2] + width / 2 / surface * (x * axes[0] + y * axes[1]));
    return (surface - thickness * (1 - z) / 2) * up;
  }

  /// Only the columns from `first` to before `end` along x.
  [[nodiscard]] FieldMesh mesh(int first = 0, int end = 1000) const {
    const auto at = [](int index, int elements) {
      const int element = index / 4;
      return (2 * element + 1 + gll_basis(4).points[index % 4]) / elements - 1;
    };
    FieldMesh mesh;
    std::map<std::array<int, 3>, int> known;
    for (int e = 0; e < across * across * down; ++e) {
      for (int p = 0; p < 125 && e % across >= first && e % across < end; ++p) {
        const std::array index{e % across * 4 + p % 5, e / across % across * 4 + p / 5 % 5,
                               e / across / across * 4 + p / 25};
        const auto [entry, is_new] = known.try_emplace(index, static_cast<int>(known.size()));
        mesh.numbers.push_back(entry->second);
        if (!is_new) continue;
        const Vec3 x = position(at(index[0], across), at(index[1], across), at(index[2], down));
        mesh.points.push_back({static_cast<float>(x.x), static_cast<float>(x.y), static_cast<float>(x.z), 0});
      }
    }
    return mesh;
  }
};

FieldValues sampled(const FieldMesh& mesh, const std::function<double(Vec3)>& function) {
  FieldValues values(mesh.numbers.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(function(mesh.position(i)));
  return values;
}

FieldValues spike_at(const FieldMesh& mesh, Vec3 place) {
  return sampled(mesh, [&](Vec3 x) { return norm(x - place) < 0.01 ? 1 : 0; });
}

FieldValues smoothed(const FieldMesh& mesh, const FieldValues& values, const Smoothing& smoothing,
                     Device& device = *open_cpu()) {
  Smoother smoother(device, smoothing, mesh, largest_magnitude(values));
  smoother.add(mesh, values);
  return smoother.result();
}

/// Points to smooth at, which need no elements.
FieldMesh probes(const std::vector<Vec3>& places) {
  FieldMesh mesh;
  for (const Vec3& x : places) {
    mesh.numbers.push_back(static_cast<int>(mesh.points.size()));
    mesh.points.push_back({static_cast<float>(x.x), static_cast<float>(x.y), static_cast<float>(x.z), 0});
  }
  return mesh;
}

TEST(FieldVolumes, AddUpToThoseOfABlockOfAShell) {
  const Block block{2000, 300, 4, 2};
  const FieldMesh mesh = block.mesh();
  const FieldValues one(mesh.numbers.size(), 1), radius = sampled(mesh, norm);
  const double tangent = block.width / 2 / surface,
               solid_angle = 4 * std::asin(tangent * tangent / (1 + tangent * tangent));
  const auto integral = [&](int power) {
    return solid_angle * (std::pow(surface, power + 3) - std::pow(surface - block.thickness, power + 3)) / (power + 3);
  };
  EXPECT_NEAR(inner_product(point_volumes(mesh), one, one) / integral(0), 1, 1e-5);
  EXPECT_NEAR(inner_product(point_volumes(mesh), radius, radius) / integral(2), 1, 1e-5);
}

TEST(Smoothing, KeepsAConstantOfAnySizeAtAnyWidths) {
  const FieldMesh mesh = Block{680, 10, 4, 2}.mesh();
  for (const Smoothing& smoothing :
       std::vector<Smoothing>{{0, 0}, {100, 2}, {0, 50}, {5000, 5000}, {60, 3, true}, {60, 3, true, {1, 2}}}) {
    for (const float constant : {3.F, -1e-33F}) {
      for (const float value : smoothed(mesh, FieldValues(mesh.numbers.size(), constant), smoothing)) {
        ASSERT_NEAR(value / constant, 1, 1e-5) << smoothing.horizontal;
      }
    }
  }
}

TEST(Smoothing, GivesASpikeTheSameWidthsAtAPoleTheEquatorAChunkCornerAndASliceBoundary) {
  const Smoothing smoothing{100, 4};
  const auto device = open_cpu();
  for (const auto& [latitude, longitude] : {std::pair{90.0, 0.0}, {0.0, 180.0}, {35.264, 45.0}, {-61.0, 17.0}}) {
    const Block block{1200, 48, 6, 6, south_east_up(latitude * degree, longitude * degree)};
    const Vec3 centre = block.position(0, 0, 0);
    const FieldMesh whole = block.mesh();
    Smoother smoother(*device, smoothing, whole, 1);
    for (const FieldMesh& slice : {block.mesh(0, 3), block.mesh(3)}) smoother.add(slice, spike_at(slice, centre));
    const FieldValues result = smoother.result(), volumes = point_volumes(whole), one(result.size(), 1);

    const double amount = inner_product(volumes, result, one);
    EXPECT_NEAR(amount / inner_product(volumes, spike_at(whole, centre), one), 1, 0.01);
    for (int axis = 0; axis < 3; ++axis) {
      const FieldValues square = sampled(
          whole, [&](Vec3 x) { return std::pow(axis < 2 ? dot(x, block.axes[axis]) : norm(x) - norm(centre), 2); });
      const double width = std::sqrt(inner_product(volumes, result, square) / amount);
      EXPECT_NEAR(width / (axis < 2 ? smoothing.horizontal : smoothing.vertical), 1, 0.015) << latitude;
    }
  }
}

TEST(Smoothing, AgreesWithTheSumOverAllPointsOnEveryDevice) {
  const Block block{1000, 60, 5, 3, south_east_up(0.7, 0.4)};
  const FieldMesh mesh = block.mesh();
  const Smoothing smoothing{150, 10};
  const FieldValues volumes = point_volumes(mesh);
  const FieldValues rough =
      sampled(mesh, [](Vec3 x) { return std::sin(x.y / 130) + (norm(x) > 6345 ? 1 : -1) + std::sin(x.z); });
  std::vector<std::unique_ptr<Backend>> devices;
  devices.push_back(open_cpu());
  for (const char* kind : {"opencl", "cuda"}) {
    for (const DeviceInfo& device : find_devices(kind)) devices.push_back(open_device(device));
  }
  for (const auto& device : devices) {
    const FieldValues result = smoothed(mesh, rough, smoothing, *device);
    for (std::size_t i = 0; i < result.size(); i += 61) {
      const Vec3 x = mesh.position(i);
      const FieldValues weights = sampled(mesh, [&](Vec3 y) {
        const double h = norm(x - norm(x) * normalized(y)) / smoothing.horizontal;
        const double v = (norm(x) - norm(y)) / smoothing.vertical;
        return std::exp(-(h * h + v * v) / 2);
      });
      const double mean =
          inner_product(volumes, weights, rough) / inner_product(volumes, weights, FieldValues(rough.size(), 1));
      ASSERT_NEAR(result[i], mean, 0.01 * largest_magnitude(result)) << device->info().name;
    }
  }
}

TEST(Smoothing, DampsAWaveAsItsFilterSays) {
  const Block block{1200, 120, 8, 8};
  const FieldMesh mesh = block.mesh(), middle = probes({block.position(0, 0, 0)});
  const auto device = open_cpu();
  for (const double k : {0.3, 0.6, 1.0}) {
    for (const bool laplacian : {false, true}) {
      for (const double stretch : {1.0, 2.0}) {
        const double width = laplacian ? 50 : 100;
        const FieldValues wave = sampled(mesh, [&](Vec3 x) {
          return std::cos(k * 0.6 * x.x / width) * std::cos(k * 0.8 * (norm(x) - surface + 60) / (width / 10));
        });
        Smoother smoother(*device, {width / stretch, width / 10 / stretch, laplacian, {stretch}}, middle, 1);
        smoother.add(mesh, wave);
        EXPECT_NEAR(smoother.result()[0], laplacian ? std::pow(1 + k * k, -2) : std::exp(-k * k / 2), 0.01) << k;
      }
    }
  }
}

TEST(Interpolation, CarriesASmoothFieldAndKeepsAJumpSharp) {
  const Mat3 axes = south_east_up(pi / 2, 0);
  const FieldMesh from = Block{900, 10, 5, 2, axes}.mesh(), onto = Block{800, 10, 3, 4, axes}.mesh();
  const auto smooth = [](Vec3 x) { return x.x / 400 + std::sin(x.y / 500) + (norm(x) - surface) / 10; };
  const auto upper_half = [](const FieldMesh& mesh) {
    FieldValues values(mesh.numbers.size());
    std::fill(values.begin() + std::ssize(values) / 2, values.end(), 1);
    return values;
  };
  const Interpolated carried =
      interpolate({1, [&](int) { return FieldPart{from, {sampled(from, smooth), upper_half(from)}}; }}, onto);
  const FieldValues expected = sampled(onto, smooth);
  for (std::size_t i = 0; i < expected.size(); ++i) ASSERT_NEAR(carried.fields[0][i], expected[i], 1e-3);
  EXPECT_EQ(carried.fields[1], upper_half(onto));
  EXPECT_LT(carried.largest_miss, 0.01);
}

TEST(Interpolation, HoldsOnlyThePartsThatItNeeds) {
  // Around the equator, without touching.
  const auto block = [](int part, double side) { return Block{side, 100, 2, 2, south_east_up(0, part * pi / 6)}; };
  std::array<std::atomic<int>, 12> readings{};
  const PartedFields parts(readings.size(), [&](int part) {
    ++readings.at(part);
    const FieldMesh mesh = block(part, 900).mesh();
    return FieldPart{mesh, {FieldValues(mesh.numbers.size(), static_cast<float>(part))}};
  });
  const Interpolated carried = interpolate(parts, block(7, 1100).mesh());
  EXPECT_GT(carried.largest_miss, 50);
  for (const float value : carried.fields[0]) ASSERT_EQ(value, 7);
  for (int part = 0; part < 12; ++part) EXPECT_EQ(readings.at(part), part == 7 ? 2 : 1);
}

TEST(Interpolation, GivesAPlaceOutsideTheNearestValue) {
  const Block block{900, 100, 5, 2};
  const FieldMesh mesh = block.mesh();
  const Vec3 below = block.position(0.5, -0.3, -3);
  const FieldSite site = SiteFinder(mesh).find(below, below);
  EXPECT_NEAR(site.miss, 100, 0.1);
  EXPECT_NEAR(site.value_of(sampled(mesh, norm)), surface - 100, 0.01);
}

TEST(ModelUpdate, KeepsTheBulkSpeedWhenOnlyShearChanges) {
  const Material old{3.3, 8, 8.1, 4.4, 4.6, 0.9}, next = changed(old, {.vsv = 0.02, .vsh = 0.02});
  EXPECT_NEAR(next.vpv * next.vpv - 4 * next.vsv * next.vsv / 3, old.vpv * old.vpv - 4 * old.vsv * old.vsv / 3, 1e-12);
  EXPECT_NEAR(std::log(next.vsh / old.vsh), 0.02, 1e-12);
  EXPECT_NEAR(std::log(next.density / old.density), 0.33 * 0.02, 1e-12);
  EXPECT_NEAR(changed(old, {.compression = 0.01, .is_of_bulk_speed = false}).vph, 8.1 * std::exp(0.01), 1e-12);
}

}  // namespace
}  // namespace lehmann
