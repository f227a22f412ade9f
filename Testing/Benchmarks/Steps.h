#pragma once

#include "Images.h"

#include <vtkImageAlgorithm.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace eddyline::benchmark {

/// Fifty steps of a random 256^3 velocity, all in memory.
class Steps : public vtkImageAlgorithm {
public:
  static constexpr int count = 50, size = 256;

  static Steps* New() {
    auto* steps = new Steps;
    steps->InitializeObjectBase();
    return steps;
  }

  /// Compares the mean and the variance of the first component, along the diagonal.
  template <class F>
  static void check(F meanAndVarianceAt) {
    for (int i = 0; i < size; ++i) {
      double mean = 0, square = 0;
      for (std::uint32_t step = 0; step < count; ++step) {
        mean += RandomFlow{size, step}(Index3::filled(i), 0) / count;
        square += std::pow(RandomFlow{size, step}(Index3::filled(i), 0), 2) / count;
      }
      const auto [theirMean, variance] = meanAndVarianceAt(Index3::filled(i));
      // Dividing by one step fewer is a convention, and no error.
      if (!(std::abs(theirMean - mean) < 1e-5 &&
            std::abs(variance / (square - mean * mean) - 1.01) < 0.011))
        fail("Wrong statistics at ", i, " along the diagonal.");
    }
  }

private:
  using Pipeline = vtkStreamingDemandDrivenPipeline;

  Steps() {
    this->SetNumberOfInputPorts(0);
    for (std::uint32_t step = 0; step < count; ++step) {
      images_.push_back(makeImage({size, step}));
      times_.push_back(step);
    }
  }

  int RequestInformation(vtkInformation*, vtkInformationVector**,
                         vtkInformationVector* outputs) override {
    vtkInformation* info = outputs->GetInformationObject(0);
    info->Set(Pipeline::WHOLE_EXTENT(), images_[0]->GetExtent(), 6);
    info->Set(Pipeline::TIME_STEPS(), times_.data(), count);
    info->Set(Pipeline::TIME_RANGE(), std::array{0.0, times_.back()}.data(), 2);
    return 1;
  }

  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override {
    const double time = outputs->GetInformationObject(0)->Get(Pipeline::UPDATE_TIME_STEP());
    vtkImageData::GetData(outputs)->ShallowCopy(images_.at(static_cast<std::size_t>(time)));
    return 1;
  }

  std::vector<vtkSmartPointer<vtkImageData>> images_;
  std::vector<double> times_;
};

} // namespace eddyline::benchmark
