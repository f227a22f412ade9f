# shellcheck shell=bash
# Installs what ./run needs: Debian's packages, and conda-forge environments in $tools.
tools=${EDDYLINE_TOOLS:-${root:?}/.tools}

install_debian() {
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -c '^installed' || true)
  [ "$installed" -lt $# ] || return 0
  local as_root=(sudo)
  [ "$(id -u)" -ne 0 ] || as_root=()
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "$@"
}

# Makes $tools/NAME from packages, unless it is there.
install_conda() {
  local prefix=$tools/$1
  shift
  [ -d "$prefix" ] || micromamba create -y -q -p "$prefix" -c conda-forge "$@"
}

# What VTK's CMake package looks for, and what the tests import.
vtk_companions=(eigen expat libegl-devel libgl-devel liblzma-devel libopengl-devel nlohmann_json
  pytest scipy tbb-devel utfcpp vtk-io-ffmpeg zlib)

install_vtk() {
  install_conda vtk 'vtk-base>=9.7' libboost-headers pyvista "${vtk_companions[@]}"
}

# A compiler for glibc 2.28, and what builds and checks a wheel.
install_wheel_tools() {
  install_conda wheel gxx_linux-64=13 sysroot_linux-64=2.28 python=3.12 auditwheel jinja2 numpy patchelf \
    pip python-build pyyaml scikit-build-core eigen expat libboost-headers libdeflate liblzma-devel lz4-c
}

# The oldest Python and NumPy that the package promises, the libraries whose arrays it takes, and
# MetPy and xgcm as references.
install_pythons() {
  install_conda oldest python=3.9 numpy=1.23 cf_xarray pint pip pytest scipy xarray
  install_conda arrays python=3.13 cf_xarray distributed jax 'jaxlib=*=cpu*' metpy netcdf4 pint pip pytest \
    pytorch-cpu scipy tqdm xarray xgcm
}

# Its dependencies do not solve as a whole, since ParaView and its VTK want different versions of
# fmt. So ParaView's own package goes in unsolved, and the newer fmt beside the older.
install_paraview6() {
  [ ! -x "$tools/paraview6/bin/pvpython" ] || return 0
  install_conda paraview6 vtk-base=9.5.2=py313h0eea884_0 'numpy<2.4' libboost-headers=1.88 \
    libprotobuf=6.31.1 cli11 libcurl libharu libzip "${vtk_companions[@]}"
  install_conda fmt fmt=12.0
  cp -a "$tools"/fmt/lib/libfmt.so.12* "$tools/paraview6/lib"
  micromamba search --json -c conda-forge paraview=6.0.1 | grep -om1 'https[^"]*/paraview-6[^"]*' |
    xargs micromamba install -y -q -p "$tools/paraview6"
}
