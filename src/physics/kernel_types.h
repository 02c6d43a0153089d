// What the host and the kernels both have to know. runtime/kernel_library.hpp describes the dialect.

typedef enum { FLUID, ISOTROPIC, RADIAL, GENERAL } Medium;

/// An element's shape is 18 records: x, y and z of the coefficient of xi^a eta^b zeta^c in record a + 3 b + 9 c.
/// The w of the first three holds each standard linear solid's share of the element's modulus defect.
enum { SHAPE_RECORDS = 18, SOLIDS = 3 };

/// A point's material is a few rows of four numbers.
///
///     FLUID      mobility, -, -, -
///     ISOTROPIC  lambda, mu, rho g / r, 4 pi G rho²
///     RADIAL     A - 2 N, N, rho g / r, 4 pi G rho²;    F - A + 2 N, 2 (L - N), A + C - 2 F - 4 L, -
///     GENERAL    C11, C12, rho g / r, 4 pi G rho²;      C13 to C66 in the planet's Cartesian axes
#define MATERIAL_ROWS(medium) ((medium) == GENERAL ? 6 : (medium) == RADIAL ? 2 : 1)
#define COMPONENTS(medium) ((medium) == FLUID ? 1 : 3)
/// A solid remembers five strains for each standard linear solid, and a rotating fluid two displacements.
#define MEMORY_VALUES(medium) ((medium) == FLUID ? 2 : 5 * SOLIDS)

/// Which of an element's points have memory: a square in the middle of each level but for a margin of levels.
typedef enum { NO_POINTS, INNER_POINTS, INNER_LEVELS, ALL_POINTS } MemoryPattern;
#define MEMORY_SIDE(pattern) ((pattern) == NO_POINTS ? 0 : (pattern) == INNER_POINTS ? 3 : 5)
#define MEMORY_MARGIN(pattern) ((pattern) == ALL_POINTS ? 0 : 1)

/// What the element forces need to know of the time step.
typedef struct {
  float decay[SOLIDS], gain[SOLIDS];  ///< Of the Crank-Nicolson update of a memory variable.
  float remainder[SOLIDS];            ///< The share of each modulus defect that the stiffness leaves out.
  float turn;                         ///< The angle that the planet turns in one step.
} StepConstants;

/// A point that needs more than the element forces. In a fluid, only the first part of `damping` counts.
typedef struct {
  float mass;
  float ocean[3];     ///< The water adds ocean ocean^T to the mass.
  float damping[6];   ///< Of an absorbing face: xx, yy, zz, yz, xz, xy.
  float coupling[3];  ///< The area that the point stands for, outward from the fluid, times the coupling density.
  float buoyancy;     ///< The fluid's weight adds buoyancy coupling coupling^T to the solid's stiffness.
  int partner;        ///< The point at the same place in the other medium, or -1.
  int padding;
} RimPoint;

/// An element's vertical direction.
typedef struct {
  float points[5], weights[5], derivative[5][5];
} VerticalBasis;
