// The algorithms that are written against a context, compiled for the GPU.
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Operators/FillGaps/GapSolver.h"
#include "Operators/Surface/Contourer.h"

namespace eddyline {

std::unique_ptr<Contourer> makeContourer(const DeviceContext& context, const ContourSetup& setup,
                                         const PassFields& pass);
std::unique_ptr<GapSolver> makeGapSolver(const DeviceContext& context, const GapProblem& problem);

} // namespace eddyline
