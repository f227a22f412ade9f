// For the files named Kernels.cxx, which are compiled once for the CPU, and once by nvcc.
#pragma once

#ifdef __CUDACC__
#include "Grid/DeviceAlgorithms.cuh"
#else
#include "Grid/HostAlgorithms.h"
#endif

namespace eddyline {
#ifdef __CUDACC__
using ThisContext = DeviceContext;
#else
using ThisContext = HostContext;
#endif
} // namespace eddyline
