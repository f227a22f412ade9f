#!/usr/bin/env bash
# Installs the wheel, the sdist and a git URL, and runs each outside the checkout. Then runs the
# filters' tests through the Python plugin that the wheel writes, in two ParaViews.
set -euo pipefail
tools=${1:?usage: wheel.sh FOLDER_OF_THE_CONDA_ENVIRONMENTS}
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH PV_PLUGIN_PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

# Takes an environment, a folder, and pip's arguments.
install() {
  "$tools/$1/bin/python" -m pip install --no-deps --no-index --no-build-isolation \
    --root-user-action=ignore --target "$work/$2" "${@:3}"
}

# Takes a folder with the package, pytest's arguments, and the interpreter.
run_tests() {
  PYTHONPATH=$work/$1:$root/Testing PYTEST_ADDOPTS="-q -m 'not gpu' $2" \
    timeout 900 "${@:3}" "$root/Testing/run_pytest.py"
}

install oldest wheel "$root"/build-release/eddyline-*-py3-none-manylinux_2_28_x86_64.whl
[[ $(ldd wheel/eddyline/libeddyline.so) != *@(omp|cuda|stdc++|not found)* ]]
run_tests wheel "$root/Testing/Python" "$tools/oldest/bin/python"
(unset EDDYLINE_CASES && run_tests wheel "$root/Testing/Python" "$tools/arrays/bin/python") # It alone has dask.
cc "$root/Examples/C/vorticity.c" -Iwheel/eddyline -Lwheel/eddyline -leddyline -lm
LD_LIBRARY_PATH=wheel/eddyline ./a.out

# These two build as on a machine without nvcc. They find most objects in ccache.
export CMAKE_ARGS=-DCMAKE_CUDA_COMPILER=NOTFOUND
export CCACHE_BASEDIR=$work/tmp TMPDIR=$work/tmp
mkdir "$TMPDIR"
install wheel sdist -v -Cbuild-dir=build "$root"/build-release/eddyline-*.tar.gz 2>&1 | tee sdist.log | tail -n 1
grep -q "will run on the CPU, because nvcc was not found" sdist.log
install wheel git -Cbuild-dir=build "git+file://$root"
for source in sdist git; do
  run_tests $source "$root/Testing/Python/test_grid.py -k any_axes" "$tools/oldest/bin/python"
done

PYTHONPATH=wheel "$tools/oldest/bin/python" -m eddyline paraview "plugin é"
rm -r wheel
cd "$root/Testing"
proxies=$(echo ParaView/test_{plugin,state,descriptions,velocity_guess}.py)
export PV_PLUGIN_PATH="$work/plugin é/xml"
run_tests "plugin é" "Pipeline $proxies ParaView/test_python_gui.py ParaView/test_server.py" pvpython
run_tests "plugin é" "Parallel -x" mpiexec -n 2 pvbatch --symmetric
run_tests "plugin é" ParaView/test_plugin.py mpiexec -n 2 pvbatch
PV_PLUGIN_PATH="$work/plugin é" # Only Eddyline.py tells this ParaView where the package is.
run_tests none "Pipeline $proxies" "$tools/paraview6/bin/pvpython"
