#include "fdtd/wavefield.hpp"

#include "base/parallel.hpp"
#include "base/units.hpp"

namespace lehmann {
namespace kernels {
extern const KernelLibrary fdtd_single, fdtd_double;
}

namespace fdtd {
namespace {

template <class Real>
DeviceBuffer<Real> converted(Device& device, std::span<const double> values, std::string_view name) {
  LargeVector<Real> rounded(values.size());
  parallel_for(values.size(), [&](std::size_t n) { rounded[n] = static_cast<Real>(values[n]); }, 1 << 16);
  return {device, rounded, name};
}

Strides strides_of(const Plan& plan, int copy) {
  const Layout& layout = plan.layout;
  return {.array = layout.array_stride(),
          .fields = copy * layout.copy_stride() + layout.start(0),
          .labels = copy * static_cast<long>(layout.stored().cells()) + layout.start(0),
          .pool = copy * plan.pool_size(),
          .plane = layout.plane(),
          .row = layout.tiled.size(2),
          .materials = static_cast<int>(plan.medium.rows().size()),
          .edges = edge_length(layout.tiled)};
}

}  // namespace

template <class Real>
const KernelLibrary& kernels_for() {
  return std::is_same_v<Real, float> ? kernels::fdtd_single : kernels::fdtd_double;
}

template <class Real>
Wavefield<Real>::Wavefield(Device& device, const Plan& plan)
    : device_(device),
      plan_(plan),
      fields_(device, plan.layout.copies * plan.layout.copy_stride(), "fields"),
      pool_(device, plan.layout.copies * plan.pool_size(), "memory variables"),
      samples_(converted<Real>(device, plan.problem.sources.functions, "source functions")),
      labels_(device, plan.layout.copies * plan.layout.stored().cells(), "map of materials") {
  std::vector<double> table;
  for (int column = 0; column < MATERIAL_COLUMNS; ++column) {
    for (const Medium::Row& row : plan.medium.rows()) table.push_back(row[column]);
  }
  table.resize(table.size() + TILE_Z);  // a CPU loads a whole vector of each column
  materials_ = converted<Real>(device, table, "table of materials");
  upload_labels();
  for (const Half half : {Half::stresses, Half::velocities}) {
    table = edge_table(plan.problem.model, plan.layer, plan.layout.tiled, plan.problem.time_step, half);
    edges_[static_cast<int>(half)] = converted<Real>(device, table, "table of edges");
    if (plan.ranks.size() > 1) halos_[static_cast<int>(half)] = make_halo(half);
  }
  for (const TileList& list : plan.tiling.lists) tiles_.emplace_back(device, list.tiles, "tiles");
  for (const SourceTerms& terms : plan.sources) {
    sources_.push_back({{device, terms.nodes, "sources"},
                        {device, terms.functions, "sources"},
                        {device, terms.first_terms, "sources"},
                        converted<Real>(device, terms.weights, "sources")});
  }
}

template <class Real>
void Wavefield<Real>::upload_labels() {
  constexpr int planes_at_once = 32;
  const Box stored = plan_.layout.stored();
  const std::size_t plane = plan_.layout.plane();
  LargeVector<Label> batch(planes_at_once * plane);
  for (int copy = 0; copy < plan_.layout.copies; ++copy) {
    for (int first = stored.first[0]; first < stored.end[0]; first += planes_at_once) {
      const Box part = stored.planes(first, first + planes_at_once);
      const auto fill_plane = [&](std::size_t n) {
        const int i = first + static_cast<int>(n);
        plan_.medium.fill(copy, part.planes(i, i + 1), std::span(batch).subspan(n * plane, plane));
      };
      parallel_for(part.size(0), fill_plane, 1);
      labels_.upload(std::span(batch).first(part.cells()), copy * stored.cells() + stored.offset(part.first));
    }
  }
}

template <class Real>
typename Wavefield<Real>::Halo Wavefield<Real>::make_halo(Half half) const {
  const Layout& layout = plan_.layout;
  const long length = long{halo_planes} * layout.plane(), tiled = static_cast<long>(layout.tiled.cells());
  std::vector<Messages::Partner> partners;
  std::vector<long> sent, received;
  for (const int side : {-1, 1}) {
    const int partner = plan_.ranks.rank() + side;
    if (partner < 0 || partner >= plan_.ranks.size()) continue;
    partners.push_back({partner, 0});
    for (int copy = 0; copy < layout.copies; ++copy) {
      for (const int array : layout.shared_after(half)) {
        sent.push_back(copy * layout.copy_stride() + layout.start(array) + (side < 0 ? 0 : tiled - length));
        received.push_back(sent.back() + side * length);
        partners.back().bytes += length * sizeof(Real);
      }
    }
  }
  return {
      std::make_unique<Messages>(device_, plan_.ranks, partners), {device_, sent, "halo"}, {device_, received, "halo"}};
}

template <class Real>
void Wavefield<Real>::advance(Half half) {
  sweep(half, false);
  receive();
  sweep(half, true);
}

template <class Real>
void Wavefield<Real>::sweep(Half half, bool needs_halo) {
  constexpr const char* names[2][2] = {{"fluid_stresses", "solid_stresses"}, {"fluid_velocities", "solid_velocities"}};
  constexpr int packs_in_tile = TILE_CELLS * sizeof(Real) / GPU_PACK_BYTES, usual_threads = 128;
  const Layout& layout = plan_.layout;
  const Problem& problem = plan_.problem;
  const Launch launch = device_.info().backend == "cpu" ? Launch{} : problem.launch;
  const double g = pi * problem.model.frequency * problem.time_step;  // dt / (2 tau_sigma)
  const auto decay = static_cast<Real>((1 - g) / (1 + g)), gain = static_cast<Real>(2 * g / (1 + g));

  for (std::size_t n = 0; n < tiles_.size(); ++n) {
    const TileList& list = plan_.tiling.lists[n];
    if (list.half != half || list.needs_halo != needs_halo) continue;
    const int count = static_cast<int>(list.tiles.size());
    const int threads = launch.threads > 0 ? launch.threads : usual_threads;
    const int groups = (count * packs_in_tile - 1) / threads + 1, at_once = launch.groups > 0 ? launch.groups : groups;
    for (int copy = 0; copy < layout.copies; ++copy) {
      Strides strides = strides_of(plan_, copy);
      for (int first = 0; first < groups; first += at_once) {
        strides.first_pack = long{first} * threads;
        device_.launch(kernels_for<Real>(), names[static_cast<int>(half)][list.is_solid ? 1 : 0],
                       Grid{{std::min(at_once, groups - first), 1, 1}, {threads, 1, 1}}, count, tiles_[n], strides,
                       fields_, pool_, labels_, materials_, edges_[static_cast<int>(half)], decay, gain);
      }
    }
  }
}

template <class Real>
void Wavefield<Real>::add_sources(Half half, int step) {
  for (std::size_t n = 0; n < sources_.size(); ++n) {
    const SourceTerms& terms = plan_.sources[n];
    const SourcesOnDevice& lists = sources_[n];
    const int sample = step - terms.delay;
    if (terms.half != half || sample < 0 || sample >= plan_.problem.sources.samples) continue;
    for (int copy = 0; copy < plan_.layout.copies; ++copy) {
      device_.launch(kernels_for<Real>(), "add_sources", static_cast<int>(terms.nodes.size()), lists.nodes,
                     lists.first_terms, lists.functions, lists.weights, samples_, sample,
                     static_cast<Real>(terms.overwrites ? 0 : 1), copy * plan_.layout.copy_stride(), fields_);
    }
  }
}

template <class Real>
void Wavefield<Real>::move_planes(std::string_view kernel, const DeviceBuffer<long>& starts, const auto& from,
                                  const auto& to) {
  const int length = halo_planes * plan_.layout.plane();
  device_.launch(kernels_for<Real>(), kernel, static_cast<int>(starts.size()) * length, length, starts, from, to);
}

template <class Real>
void Wavefield<Real>::share(Half half) {
  if (plan_.ranks.size() == 1) return;
  under_way_ = &halos_[static_cast<int>(half)];
  move_planes("pack_planes", under_way_->sent, fields_, under_way_->messages->outgoing());
  under_way_->messages->start();
}

template <class Real>
void Wavefield<Real>::receive() {
  const Halo* halo = std::exchange(under_way_, nullptr);
  if (halo == nullptr) return;
  halo->messages->finish();
  move_planes("unpack_planes", halo->received, halo->messages->incoming(), fields_);
}

template const KernelLibrary& kernels_for<float>();
template const KernelLibrary& kernels_for<double>();
template class Wavefield<float>;
template class Wavefield<double>;

}  // namespace fdtd
}  // namespace lehmann
