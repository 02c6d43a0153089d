/// iasp91: the polynomials of Kennett & Engdahl (1991), Geophys. J. Int. 105, 429-465. The paper gives speeds only;
/// density and Q are PREM's on iasp91's layers, with the same choice for the top 120 km as in SPECFEM3D_GLOBE.
#include "earth/polynomial_shell.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

RadialModel iasp91(bool one_crust) {
  constexpr double lid_bottom = 6251, moho = 6336, lid_slope = (3.3198 - 3.3713) / (moho - lid_bottom);
  constexpr Cubic lid_density{3.3713 - lid_slope * lid_bottom, lid_slope * earth_radius};
  std::vector<Shell> shells;
  add_shell(shells, 84.6, {{1217, prem_density::inner_core, {11.24094, 0, -4.09689}, {3.56454, 0, -3.45241}}});
  add_shell(shells, 0, {{3482, prem_density::outer_core, {10.03904, 3.75665, -13.67046}, {}}});
  add_shell(shells, 312,
            {{3631, prem_density::lower_mantle, {14.49470, -1.47089}, {8.16616, -1.58206}},
             {5611,
              prem_density::lower_mantle,
              {25.1486, -41.1538, 51.9932, -26.6083},
              {12.9303, -21.2590, 27.8988, -14.1080}},
             {5711, prem_density::lower_mantle, {25.96984, -16.93412}, {20.76890, -16.53147}}});
  add_shell(shells, 143, {{5961, prem_density::above_670, {29.38896, -21.40656}, {17.70732, -13.50652}}});
  add_shell(shells, 143, {{6161, prem_density::above_400, {30.78765, -23.25415}, {15.24213, -11.08552}}});
  add_shell(shells, 80, {{lid_bottom, prem_density::above_220, {25.41389, -17.69722}, {5.75020, -1.27420}}});
  add_shell(shells, 600, {{moho, lid_density, {8.78541, -0.74953}, {6.706231, -2.248585}}});
  if (!one_crust) add_shell(shells, 600, {{6351, {2.92}, {6.5}, {3.75}}});
  add_shell(shells, 600, {{earth_radius, {2.72}, {5.8}, {3.36}}});
  return {"iasp91", std::move(shells)};
}

}  // namespace lehmann
