#include "vtkEddylineFlowFilter.h"

#include "Front/Properties.h"

void vtkEddylineFlowFilter::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  this->DescribeArray(properties, "Velocity", 0);
  this->DescribeArray(properties, "VelocityY", 2);
  this->DescribeArray(properties, "VelocityZ", 3);
}
