#include "Grid/DeviceAlgorithms.cuh"
#include "Gpu/Instances.cuh"
#include "Operators/Surface/BlockContourer.h"

namespace eddyline {

std::unique_ptr<Contourer> makeContourer(const DeviceContext& context, const ContourSetup& setup,
                                         const PassFields& pass) {
  return contourerOn(context, setup, pass);
}

} // namespace eddyline
