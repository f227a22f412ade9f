#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Ftle/DenseTracer.h"

namespace eddyline::ftle {
template std::unique_ptr<Tracer> makeTracer(const DeviceContext&, const Space&, bool);
} // namespace eddyline::ftle
