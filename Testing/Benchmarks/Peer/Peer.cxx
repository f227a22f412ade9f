// Times VTK's own filters on the benchmarks' data. Arguments: the case, and threads.
#include "Jittered.h"
#include "Meshes.h"
#include "Octree.h"
#include "Steps.h"

#include <vtkCellDataToPointData.h>
#include <vtkConnectivityFilter.h>
#include <vtkContour3DLinearGrid.h>
#include <vtkFlyingEdges3D.h>
#include <vtkGradientFilter.h>
#include <vtkImageGaussianSmooth.h>
#include <vtkPartitionedDataSet.h>
#include <vtkSMPTools.h>
#include <vtkStructuredPoints.h>
#include <vtkStructuredPointsReader.h>
#include <vtkTemporalStatistics.h>
#include <vtkThreshold.h>
#include <vtkVersion.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPImageDataReader.h>

#include <map>

#if VTK_MINOR_VERSION >= 7 // Only the linter reads this file with an older one.
#include <vtkAMRContourFilter.h>
#include <vtkHyperTreeGridGradient.h>
#endif

using namespace eddyline;
using namespace eddyline::benchmark;

namespace {

/// Of `last`, when all from `first` on has to run.
double timeUpdate(vtkAlgorithm* first, vtkAlgorithm* last) {
  return median(3, [&] {
    first->Modified();
    return milliseconds([&] { last->Update(); });
  });
}

vtkNew<vtkGradientFilter> qCriterionOf(vtkDataSet* input) {
  vtkNew<vtkGradientFilter> gradient;
  gradient->SetInputDataObject(input);
  gradient->SetInputScalars(vtkDataObject::FIELD_ASSOCIATION_POINTS, "u");
  gradient->ComputeGradientOff();
  gradient->ComputeQCriterionOn();
  gradient->SetQCriterionArrayName("Q Criterion");
  return gradient;
}

void vortex(int size) {
  const RandomFlow flow{size};
  const auto gradient = qCriterionOf(makeImage(flow));
  gradient->ComputeVorticityOn();
  record(text("vtk_", size, "_ms"), timeUpdate(gradient, gradient));
  flow.check(2, nullptr, 0,
             [&](Index3 at, int c) { return resultAt(gradient->GetImageDataOutput(), at, c); });
}

/// It is given the isovalue, and colours by the velocity alone.
void surface() {
  const auto gradient = qCriterionOf(makeWaves());
  gradient->Update();
  auto* q =
      vtkFloatArray::SafeDownCast(gradient->GetOutput()->GetPointData()->GetArray("Q Criterion"));
  float* const level = q->GetPointer(q->GetNumberOfTuples() / 20 * 19);
  std::nth_element(q->GetPointer(0), level, q->GetPointer(q->GetNumberOfTuples()));
  vtkNew<vtkFlyingEdges3D> contour;
  contour->SetInputConnection(gradient->GetOutputPort());
  contour->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, "Q Criterion");
  contour->SetValue(0, *level);
  contour->InterpolateAttributesOn();
  record("vtk_surface_ms", timeUpdate(gradient, contour));
  record("vtk_triangles", static_cast<double>(contour->GetOutput()->GetNumberOfPolys()));
}

void gaussian() {
  const RandomFlow flow{512};
  vtkNew<vtkImageGaussianSmooth> smooth;
  smooth->SetInputDataObject(makeScalars([&](Index3 at) { return flow(at, 0); }));
  smooth->SetStandardDeviation(2);
  smooth->SetRadiusFactor(4);
  record("vtk_gaussian_ms", timeUpdate(smooth, smooth));
  flow.checkGaussian([&](Index3 at) { return valueAt(smooth->GetOutput(), "f", at); });
}

void curved() {
  const RandomFlow flow{400};
  const auto gradient = qCriterionOf(makeWarped(flow, Extent3::ofSize(Index3::filled(400))));
  gradient->ComputeVorticityOn();
  record("vtk_curved_ms", timeUpdate(gradient, gradient));
  checkWarped(
      flow, [&](Index3 at, int c) { return resultAt(gradient->GetStructuredGridOutput(), at, c); });
}

void contour() {
  const vtkNew<vtkFlyingEdges3D> edges;
  edges->SetInputDataObject(makeGyroid());
  edges->SetValue(0, 0);
  record("vtk_contour_ms", timeUpdate(edges, edges));
  record("vtk_contour_triangles", static_cast<double>(edges->GetOutput()->GetNumberOfPolys()));
}

/// It gets the field at the points, which is all that it contours, and each level as one patch,
/// which is much faster for it. One run is enough. It keeps its mesh between the levels for the
/// next isovalue.
void levels() {
#if VTK_MINOR_VERSION >= 7
  const vtkNew<vtkAMRContourFilter> filter;
  filter->SetInputDataObject(makeLevels(false, 256));
  filter->ComputeNormalsOn();
  filter->SetValue(0, 0);
  record("vtk_levels_ms", milliseconds([&] { filter->Update(); }));
  record("vtk_levels_triangles", static_cast<double>(filter->GetOutput()->GetNumberOfCells()));
  filter->SetValue(0, 0.01);
  record("vtk_levels_value_ms", milliseconds([&] { filter->Update(); }));
#endif
}

/// Its later runs find the mesh's links built.
void octree() {
  Octree large(128);
  const auto gradient = qCriterionOf(large.step(large.mesh(), 0));
  gradient->SetInputScalars(vtkDataObject::FIELD_ASSOCIATION_CELLS, "u");
  gradient->ComputeVorticityOn();
  record("vtk_octree_first_ms", milliseconds([&] { gradient->Update(); }));
  gradient->Modified();
  record("vtk_octree_ms", milliseconds([&] { gradient->Update(); }));
  record("vtk_octree_share_off", large.shareOff(gradient->GetOutput(), 0));
}

/// Its later runs find the mesh's links built. A surface takes its contour filter for linear cells.
void jittered(Jittered::Kind kind, const std::string& name) {
  const Jittered cube(kind);
  const auto gradient = qCriterionOf(cube.step(cube.mesh(), 0));
  gradient->SetInputScalars(cube.association(), "u");
  gradient->ComputeVorticityOn();
  record(name + "_first_ms", milliseconds([&] { gradient->Update(); }));
  gradient->Modified();
  record(name + "_ms", milliseconds([&] { gradient->Update(); }));
  record(name + "_share_off", cube.shareOff(gradient->GetOutput(), 0));
  if (kind != Jittered::hexahedra)
    return;
  gradient->ComputeVorticityOff();
  const vtkNew<vtkCellDataToPointData> toPoints;
  toPoints->SetInputConnection(gradient->GetOutputPort());
  const vtkNew<vtkContour3DLinearGrid> contour;
  contour->SetInputConnection(toPoints->GetOutputPort());
  contour->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, "Q Criterion");
  contour->SetValue(0, Jittered::isovalue);
  contour->SetMergePoints(1);
  contour->InterpolateAttributesOn();
  record(name + "_surface_ms", milliseconds([&] { contour->Update(); }));
}

void hyperTrees() {
#if VTK_MINOR_VERSION >= 7
  Octree octree(rootsOfTrees);
  const vtkNew<vtkHyperTreeGridGradient> gradient;
  gradient->SetInputDataObject(octree.step(octree.trees(), 0));
  gradient->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_CELLS, "u");
  gradient->ComputeGradientOff();
  gradient->ComputeVorticityOn();
  gradient->SetVorticityArrayName("Vorticity");
  gradient->ComputeQCriterionOn();
  gradient->SetQCriterionArrayName("Q Criterion");
  record("vtk_trees_ms", milliseconds([&] { gradient->Update(); }));
  record("vtk_trees_share_off", octree.shareOff(gradient->GetHyperTreeGridOutput(), 0));
#endif
}

/// The files are in the page cache, so one run of the slow ones is enough.
template <class Reader>
void read(const std::string& kind, vtkImageData* waves) {
  const vtkNew<Reader> reader;
  reader->SetFileName(fileOf(kind).c_str());
  record("vtk_read_" + kind + "_ms", kind == "zlib" || kind == "base64"
                                         ? milliseconds([&] { reader->Update(); })
                                         : timeUpdate(reader, reader));
  checkSame(reader->GetOutput(), waves);
}

void files() {
  const vtkSmartPointer<vtkImageData> waves = makeWaves();
  for (const std::string kind : {"raw", "zlib", "base64"})
    read<vtkXMLImageDataReader>(kind, waves);
  read<vtkXMLPImageDataReader>("pieces", waves);
  read<vtkStructuredPointsReader>("legacy", waves);
}

void steps() {
  const vtkNew<Steps> source;
  const vtkNew<vtkTemporalStatistics> statistics;
  statistics->SetInputConnection(source->GetOutputPort());
  statistics->ComputeMinimumOff();
  statistics->ComputeMaximumOff();
  record("vtk_steps_ms", milliseconds([&] { statistics->Update(); }));
  Steps::check(
      [output = vtkImageData::SafeDownCast(statistics->GetOutputDataObject(0))](Index3 at) {
        return std::pair(valueAt(output, "u_average", at),
                         std::pow(valueAt(output, "u_stddev", at), 2));
      });
}

/// It keeps the cells whose points are all inside, and only counts the regions.
void regions() {
  const auto gradient = qCriterionOf(makeWaves(256));
  const vtkNew<vtkThreshold> inside;
  inside->SetInputConnection(gradient->GetOutputPort());
  inside->SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, "Q Criterion");
  inside->SetThresholdFunction(vtkThreshold::THRESHOLD_UPPER);
  inside->SetUpperThreshold(wavesIsovalue);
  const vtkNew<vtkConnectivityFilter> connectivity;
  connectivity->SetInputConnection(inside->GetOutputPort());
  connectivity->SetExtractionModeToAllRegions();
  connectivity->ColorRegionsOn();
  record("vtk_table_ms", milliseconds([&] { connectivity->Update(); }));
  record("vtk_table_rows", connectivity->GetNumberOfExtractedRegions());
}

} // namespace

int main(int count, char** arguments) {
  if (!vtkSMPTools::SetBackend("TBB"))
    fail("This VTK has no TBB, and so would not be a fair peer.");
  vtkSMPTools::Initialize(count > 2 ? std::stoi(arguments[2]) : 0);
  std::cout << "note peer VTK " << vtkVersion::GetVTKVersion() << " with "
            << vtkSMPTools::GetBackend() << '\n';
  const std::map<std::string, void (*)()> cases{
      {"512", [] { vortex(512); }},
      {"256", [] { vortex(256); }},
      {"surface", surface},
      {"curved", curved},
      {"contour", contour},
      {"levels", levels},
      {"octree", octree},
      {"trees", hyperTrees},
      {"hexahedra", [] { jittered(Jittered::hexahedra, "vtk_hexahedra"); }},
      {"polyhedra", [] { jittered(Jittered::polyhedra, "vtk_polyhedra"); }},
      {"tetrahedra", [] { jittered(Jittered::tetrahedra, "vtk_tetrahedra"); }},
      {"steps", steps},
      {"regions", regions},
      {"files", files},
      {"gaussian", gaussian}};
  cases.at(count > 1 ? arguments[1] : "512")();
}
