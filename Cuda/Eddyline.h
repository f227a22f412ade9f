// All of the sparse block grid. Under nvcc that includes the GPU's context.
#pragma once

#include "Grid/HostAlgorithms.h"
#include "Grid/Pack.h"
#include "Grid/TileStencil.h"
#include "Index/GhostIndex.h"

#ifdef __CUDACC__
#include "Grid/DeviceAlgorithms.cuh"
#endif
