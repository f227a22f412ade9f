#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Surface/BlockContourer.h"

namespace eddyline {
template std::unique_ptr<Contourer> makeContourer(const DeviceContext&, const ContourSetup&,
                                                  const PassFields&);
}
