#pragma once

#include "Operators/FillGaps/GapRegion.h"
#include "Domain/Domain.h"

namespace eddyline {

/// Which samples of a GapRegion go to which rank, this one included, to be ghosts there.
/// Both calls are collective.
class GhostExchange {
public:
  GhostExchange(Communicator& ranks, const Domain& domain, const GridInput& grid,
                const GapRegion& region);

  const std::vector<Index3>& sent() const { return sent_; }
  const std::vector<Index3>& ghosts() const { return ghosts_; }

  /// As GapLink::exchange.
  std::vector<double> operator()(const std::vector<double>& values) const {
    return swapItems(values);
  }

private:
  struct Peer {
    int rank;
    std::size_t sent, received;
  };

  template <class T>
  std::vector<T> swapItems(const std::vector<T>& items) const;

  Communicator& ranks_;
  std::vector<Peer> peers_;
  std::vector<Index3> sent_, ghosts_;
};

} // namespace eddyline
