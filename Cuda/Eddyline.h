// Includes the whole sparse block grid library, and under nvcc also the GPU's context.
#pragma once

#include "Grid/HostAlgorithms.h"
#include "Grid/Pack.h"
#include "Grid/TileStencil.h"
#include "Index/GhostIndex.h"

#ifdef __CUDACC__
#include "Grid/DeviceAlgorithms.cuh"
#endif
