// All that differs between the versions of VTK that Eddyline builds against.
#pragma once

#include <vtkCompositeDataPipeline.h>
#include <vtkDataObject.h>
#include <vtkVersionMacros.h>

#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 7, 0)
#include <vtkMarchingCellsContourCases.h>
#else
#include <vtkMarchingCubesTriangleCases.h>
#endif

namespace eddyline {

using Pipeline = vtkCompositeDataPipeline; ///< For its keys, and those of its bases.

/// In newer VTK these are trees, but their iterators still only go over the leaves.
inline bool IsAmr(vtkDataObject* data) {
  return data->IsA("vtkUniformGridAMR") || data->IsA("vtkAMRDataObject");
}

template <class Amr>
unsigned BlocksInLevel(Amr* amr, unsigned level) {
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 6, 0)
  return amr->GetNumberOfBlocks(level);
#else
  return amr->GetNumberOfDataSets(level);
#endif
}

// The edges of a case's triangles, and then -1.
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 7, 0)
inline const int* CubeCase(int number) {
  return vtkMarchingCellsContourCases::GetHexahedronCase(number);
}
#else
inline const int* CubeCase(int number) {
  return vtkMarchingCubesTriangleCases::GetCases()[number].edges;
}
#endif

} // namespace eddyline
