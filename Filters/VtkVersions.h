// All that differs between the versions of VTK that Eddyline builds against.
#pragma once

#include <vtkCompositeDataPipeline.h>
#include <vtkDataObject.h>
#include <vtkSOADataArrayTemplate.h>
#include <vtkUnstructuredGrid.h>
#include <vtkVersionMacros.h>

#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 7, 0)
#include <vtkMarchingCellsContourCases.h>
#else
#include <vtkMarchingCubesTriangleCases.h>
#endif

namespace eddyline {

using Pipeline = vtkCompositeDataPipeline; ///< For the keys of this class and of its bases.

/// In newer VTK, AMR datasets are trees, but their iterators still only go over the leaves.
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

/// Before VTK 9.7, an array of separate components is interleaved once it was asked for one pointer
/// to all its values. VTK's public methods tell that only by an error message.
template <class T>
bool KeepsComponentsApart([[maybe_unused]] vtkSOADataArrayTemplate<T>* array) {
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 7, 0)
  return true;
#else
  struct Insider : vtkSOADataArrayTemplate<T> {
    static bool IsApart(vtkSOADataArrayTemplate<T>* of) {
      return of->*&Insider::StorageType == Insider::SOA;
    }
  };
  return Insider::IsApart(array);
#endif
}

inline vtkDataArray* CellTypesOf(vtkUnstructuredGrid* mesh) {
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 6, 0)
  return mesh->GetCellTypes();
#else
  return mesh->GetCellTypesArray();
#endif
}

/// What holds the lists from `faceStarts` on, as plain arrays or as cells; null without polyhedra.
inline auto FacesOf(vtkUnstructuredGrid* mesh) {
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 4, 0)
  return std::pair(mesh->GetPolyhedronFaceLocations(), mesh->GetPolyhedronFaces());
#else
  return std::pair(mesh->GetFaceLocations(), mesh->GetFaces());
#endif
}

// CubeCase() gives the edges of the triangles of one marching cubes case, and then -1.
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
