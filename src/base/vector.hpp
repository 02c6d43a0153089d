/// Vectors and matrices of three dimensions, and directions on the sphere.
#pragma once

#include <array>
#include <cmath>

namespace lehmann {

/// In a planet's frame, x points to longitude 0 on the equator and z to the north pole.
struct Vec3 {
  double x = 0, y = 0, z = 0;

  constexpr double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr Vec3& operator+=(Vec3 b) { return *this = {x + b.x, y + b.y, z + b.z}; }
  constexpr bool operator==(const Vec3&) const = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return a += b; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
constexpr Vec3 operator/(Vec3 a, double s) { return (1 / s) * a; }
constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline double norm(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 normalized(Vec3 a) { return a / norm(a); }
inline double angle_between(Vec3 a, Vec3 b) { return std::atan2(norm(cross(a, b)), dot(a, b)); }

/// A matrix as its three rows.
using Mat3 = std::array<Vec3, 3>;

inline constexpr Mat3 identity_matrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

constexpr Vec3 operator*(const Mat3& m, Vec3 a) { return {dot(m[0], a), dot(m[1], a), dot(m[2], a)}; }
constexpr Mat3 transposed(const Mat3& m) {
  return {{{m[0].x, m[1].x, m[2].x}, {m[0].y, m[1].y, m[2].y}, {m[0].z, m[1].z, m[2].z}}};
}
constexpr Mat3 operator*(const Mat3& a, const Mat3& b) {
  const Mat3 columns = transposed(b);
  return {columns * a[0], columns * a[1], columns * a[2]};
}
constexpr double determinant(const Mat3& m) { return dot(m[0], cross(m[1], m[2])); }
/// The inverse of the transpose, times the determinant.
constexpr Mat3 cofactors(const Mat3& m) { return {cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])}; }

/// The unit vector at a geocentric latitude and longitude.
inline Vec3 direction_at(double latitude, double longitude) {
  return {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude), std::sin(latitude)};
}
inline double latitude_of(Vec3 a) { return std::atan2(a.z, std::sqrt(a.x * a.x + a.y * a.y)); }
inline double longitude_of(Vec3 a) { return std::atan2(a.y, a.x); }

/// The rows are the unit vectors south, east and up. It takes angles because they still fix the axes at a pole.
inline Mat3 south_east_up(double latitude, double longitude) {
  const Vec3 up = direction_at(latitude, longitude), east{-std::sin(longitude), std::cos(longitude), 0};
  return {cross(east, up), east, up};
}

}  // namespace lehmann
