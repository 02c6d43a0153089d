# What the scripts share: installing on Debian or Ubuntu, and building. Source it from the top of the checkout.
# GCC 16 and CMake 4.4 have to be on the path already.

build_packages=(
  ninja-build libopenmpi-dev openmpi-bin libhdf5-dev libnetcdf-dev libcli11-dev libfmt-dev
  nlohmann-json3-dev libeigen3-dev libexpat1-dev ocl-icd-opencl-dev opencl-clhpp-headers python3-dev pybind11-dev
)
test_packages=(pocl-opencl-icd libgtest-dev libgmock-dev python3-venv dpkg-dev file git)

# Installs those of these packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# Brings .venv up to date with utils/requirements.txt.
install_python_tools() {
  cmp -s utils/requirements.txt .venv/requirements.txt && return 0
  python3 -m venv .venv
  .venv/bin/pip install --quiet --no-compile --disable-pip-version-check -r utils/requirements.txt
  cp utils/requirements.txt .venv/
}

# build TARGET [CMAKE OPTIONS...]: in build/. A folder that was configured by hand keeps its generator.
build() {
  CMAKE_GENERATOR=Ninja cmake -S . -B build --log-level=WARNING "${@:2}"
  cmake --build build --parallel "$(nproc)" --target "$1"
}
