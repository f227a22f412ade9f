#include "vtkEddylineFillGaps.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineFillGaps);

void vtkEddylineFillGaps::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineFillGaps";
  this->DescribeArray(properties, "Array", 0);
  this->DescribeArray(properties, "GapArray", GapArrayIndex);
  properties.set("GapRange", this->GapRange);
  properties.set("MaximumDistance", this->MaximumDistance);
  properties.set("DetectOutliers", this->DetectOutliers);
  properties.set("OutlierThreshold", this->OutlierThreshold);
  properties.set("OutlierNoise", this->OutlierNoise);
  properties.set("Tolerance", this->Tolerance);
  properties.set("ResultArrayName", this->ResultArrayName);
}
