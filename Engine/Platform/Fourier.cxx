// Without this, each product of complex numbers looks for infinities.
#pragma GCC optimize("cx-limited-range")

#include "Platform/Fourier.h"

#include "Grid/HostContext.h"

#include <unsupported/Eigen/FFT>

namespace eddyline {
namespace {

using Complex = std::complex<double>;

/// The library takes a time that grows with the square of each prime factor of the length. So with
/// a large one, the transform is done as a convolution of a better length, by Bluestein's method.
class LineTransform {
public:
  explicit LineTransform(int length) : length_(length) {
    int rest = length;
    for (int factor = 2; factor < 32; ++factor)
      while (rest % factor == 0)
        rest /= factor;
    if (rest == 1)
      return;
    std::size_t padded = 1;
    while (padded < 2 * static_cast<std::size_t>(length))
      padded *= 2;
    work_.resize(padded);
    for (std::int64_t k = 0; k < length; ++k) {
      chirp_.push_back(std::polar(1.0, -M_PI * static_cast<double>(k * k % (2 * length)) / length));
      work_[k] = work_[(padded - k) % padded] = std::conj(chirp_[k]);
    }
    library_.fwd(kernel_, work_);
  }

  void operator()(const Complex* in, Complex* out) {
    if (chirp_.empty())
      return library_.fwd(out, in, length_);
    std::fill(std::transform(chirp_.begin(), chirp_.end(), in, work_.begin(), std::multiplies<>{}),
              work_.end(), 0);
    library_.fwd(modes_, work_);
    std::transform(modes_.begin(), modes_.end(), kernel_.begin(), modes_.begin(),
                   std::multiplies<>{});
    library_.inv(work_, modes_);
    std::transform(chirp_.begin(), chirp_.end(), work_.begin(), out, std::multiplies<>{});
  }

private:
  int length_;
  Eigen::FFT<double> library_;
  std::vector<Complex> chirp_, kernel_, work_, modes_;
};

/// Calls `work(item, transform, in, out)`, with room for so many `lines` in the last two. Those
/// have one entry to spare, or at a power of two they would all compete for one place in the cache.
template <class F>
void forEachWithTransform(int threads, std::int64_t items, int length, int lines, F work) {
  struct Tools {
    LineTransform transform;
    std::vector<Complex> in, out;
  };
  std::vector<std::unique_ptr<Tools>> tools(threads);
  parallelForSeats(threads, items, [&](std::int64_t item, int seat) {
    if (!tools[seat]) {
      const std::vector<Complex> room(std::size_t{1} * lines * (length + 1));
      tools[seat] = std::make_unique<Tools>(Tools{LineTransform(length), room, room});
    }
    work(item, tools[seat]->transform, tools[seat]->in.data(), tools[seat]->out.data());
  });
}

} // namespace

template <class Real>
void transform(const HostContext& context, const FourierBoxes& boxes, Real* values) {
  auto* const modes = reinterpret_cast<std::complex<Real>*>(values);
  // Two real rows go as the two parts of one complex line.
  const int length = boxes.size[0];
  const auto transformRows = [&](std::int64_t pair, LineTransform& transform, Complex* in,
                                 Complex* out) {
    const std::int64_t first = 2 * pair, second = std::min(first + 1, boxes.rows() - 1);
    for (int i = 0; i < length; ++i)
      in[i] = {values[first * boxes.pitch() + i], values[second * boxes.pitch() + i]};
    transform(in, out);
    for (int k = 0; k < boxes.modes(); ++k) {
      const Complex mirrored = std::conj(out[k > 0 ? length - k : 0]), odd = out[k] - mirrored;
      modes[second * boxes.modes() + k] = Complex(odd.imag(), -odd.real()) * 0.5;
      modes[first * boxes.modes() + k] = (out[k] + mirrored) * 0.5;
    }
  };
  forEachWithTransform(context.threads(), (boxes.rows() + 1) / 2, length, 1, transformRows);

  // Lines that lie side by side are taken together, so that whole cache lines are used.
  constexpr std::int64_t together = 16;
  std::int64_t stride = boxes.modes();
  for (int axis = 1; axis < 3 && boxes.size[axis] > 1; stride *= boxes.size[axis++]) {
    const std::int64_t n = boxes.size[axis], bundles = ceilDiv(stride, together);
    const auto transformBundle = [&](std::int64_t item, LineTransform& transform, Complex* in,
                                     Complex* out) {
      const std::int64_t start = item % bundles * together,
                         lines = std::min(together, stride - start);
      std::complex<Real>* const first = modes + item / bundles * n * stride + start;
      for (std::int64_t i = 0; i < n; ++i)
        for (std::int64_t line = 0; line < lines; ++line)
          in[line * (n + 1) + i] = first[i * stride + line];
      for (std::int64_t line = 0; line < lines; ++line)
        transform(in + line * (n + 1), out + line * (n + 1));
      for (std::int64_t i = 0; i < n; ++i)
        for (std::int64_t line = 0; line < lines; ++line)
          first[i * stride + line] = out[line * (n + 1) + i];
    };
    forEachWithTransform(context.threads(), boxes.values() / 2 / (n * stride) * bundles,
                         boxes.size[axis], together, transformBundle);
  }
}

template void transform(const HostContext&, const FourierBoxes&, float*);
template void transform(const HostContext&, const FourierBoxes&, double*);

} // namespace eddyline
