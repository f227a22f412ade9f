#include "Grid/HostAlgorithms.h"
#include "Operators/Ftle/DenseTracer.h"

namespace eddyline::ftle {
template std::unique_ptr<Tracer> makeTracer(const HostContext&, const Space&, bool);
} // namespace eddyline::ftle
