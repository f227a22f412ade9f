#include "Grid/HostAlgorithms.h"
#include "Cpu/CpuBackend.h"
#include "Operators/Surface/BlockContourer.h"

namespace eddyline {

std::unique_ptr<Contourer> CpuBackend::contourer(const ContourSetup& setup,
                                                  const PassFields& pass) {
  return contourerOn(HostContext(setup.threads), setup, pass);
}

} // namespace eddyline
