/// Films a simulation, as files that ParaView plays.
///
/// Frames fall on SPECFEM3D_GLOBE's steps, which lie between the solver's. Each is taken from the parabola through the
/// three nearest steps, and so is its rate or its time integral.
#pragma once

#include <array>
#include <future>

#include "formats/movie_values.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

/// All ranks make the same calls. It is not movable, since a thread that writes a frame refers to it.
class Movie {
 public:
  /// Writes nothing. Throws InputError if there is nothing to show. `run` and `device` have to outlive it.
  Movie(MovieScript script, const RunDirectory& run, const Discretization& problem, Device& device,
        const Communicator& ranks);
  Movie(const Movie&) = delete;
  Movie& operator=(const Movie&) = delete;
  ~Movie() = default;

  /// Makes the folder of frames.
  void start() const;
  /// Call it before the first step and after each. It waits for the device only when a frame is due, and then leaves
  /// the rest to another thread.
  void observe(const Simulation& simulation, Wavefield& field);
  /// After `observe`, or in its place. The frames so far are on the disk by the time that it returns.
  void archive(StateArchive& archive, const Simulation& simulation, double time_step);
  /// Waits for the last frame, and writes the .pvd file.
  void finish();

 private:
  /// The needed points at three steps in a row, and their sum over all steps up to the last of these.
  struct Exposure {
    std::array<LargeVector<Float4>, 3> steps;
    LargeVector<Float4> sum;
    double middle_time, time_step, unit;
  };

  [[nodiscard]] bool integrates() const;
  /// Whether the field at this time is needed for a frame that is still to come.
  [[nodiscard]] bool needs(double time, double time_step) const;
  [[nodiscard]] std::vector<int> followed_in(const Layer& layer) const;
  [[nodiscard]] std::vector<int> followed_points(const Mesh& mesh) const;
  void archive_points(StateArchive& archive, const std::string& name, DeviceBuffer<Float4>& buffer) const;
  [[nodiscard]] double frame_time(std::size_t frame) const { return grid_.time(script_.steps[frame] - 1); }
  [[nodiscard]] std::string frame_name(std::size_t frame) const;
  [[nodiscard]] std::filesystem::path index_path() const { return script_.folder / (script_.name + ".pvd"); }
  [[nodiscard]] Exposure expose(const Simulation& simulation, double time_step) const;
  void write_frame(std::size_t frame, const Exposure& exposure) const;

  MovieScript script_;
  TimeGrid grid_;
  Device& device_;
  bool is_root_;
  Picture picture_;
  MovieValues values_;
  /// The needed points come first. The others are those that a checkpoint's reader may need, on other ranks.
  DeviceBuffer<int> points_;
  DeviceBuffer<int> every_place_;
  std::array<DeviceBuffer<Float4>, 3> recent_;  ///< The latest last.
  DeviceBuffer<Float4> sum_;
  std::size_t next_frame_ = 0;
  std::vector<int> frame_ranks_;  ///< How many ranks have drawn each frame, or will.
  std::future<void> writing_;     ///< Last, so that its thread ends before the others go.
};

}  // namespace lehmann
