#include "Grid/HostAlgorithms.h"
#include "Operators/Surface/BlockContourer.h"

namespace eddyline {
template std::unique_ptr<Contourer> makeContourer(const HostContext&, const ContourSetup&,
                                                  const PassFields&);
}
