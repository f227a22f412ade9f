#include "Requests.h"

#include "ControllerRanks.h"
#include "Front/Filter.h"
#include "Trees.h"
#include "VtkVersions.h"

#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkExtentTranslator.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkInformationIntegerRequestKey.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkMultiProcessController.h>
#include <vtkOverlappingAMR.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <numeric>

namespace eddyline {
namespace {

using Extent = std::array<int, 6>;

bool IsStructured(vtkDataObject* data, vtkInformation* info) {
  return data && data->GetExtentType() == VTK_3D_EXTENT && info->Has(Pipeline::WHOLE_EXTENT());
}

/// The piece that `output` asks for, and `layers` around it. It may be empty.
Extent PieceExtent(vtkInformation* output, const Reach& layers) {
  const int* whole = output->Get(Pipeline::WHOLE_EXTENT());
  Extent asked{}, piece{0, -1, 0, -1, 0, -1};
  output->Get(output->Has(Pipeline::UPDATE_EXTENT()) ? Pipeline::UPDATE_EXTENT()
                                                     : Pipeline::WHOLE_EXTENT(),
              asked.data());
  const int mode = output->Has(vtkExtentTranslator::UPDATE_SPLIT_MODE())
                       ? output->Get(vtkExtentTranslator::UPDATE_SPLIT_MODE())
                       : vtkExtentTranslator::BLOCK_MODE;
  if (!vtkNew<vtkExtentTranslator>()->PieceToExtentThreadSafe(
          output->Get(Pipeline::UPDATE_PIECE_NUMBER()),
          output->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()), 0, asked.data(), piece.data(), mode, 0))
    return piece;
  for (int end = 0; end < 6; ++end)
    piece[end] = static_cast<int>(std::clamp<long>(
        piece[end] + (end % 2 * 2 - 1L) * layers[end / 2], whole[end & ~1], whole[end | 1]));
  return piece;
}

/// A stencil reads only its own level of AMR, so levels finer than any asked for stay unread. But
/// ranks may ask for different ones, and a reader needs the same list from all.
void AskForAllBlocks(vtkInformation* input, int ranks) {
  // Without this key, the reader deals the blocks to the ranks.
  input->Remove(Pipeline::LOAD_REQUESTED_BLOCKS());
  vtkInformationIntegerVectorKey* key = Pipeline::UPDATE_COMPOSITE_INDICES();
  auto* amr = vtkOverlappingAMR::SafeDownCast(input->Get(Pipeline::COMPOSITE_DATA_META_DATA()));
  if (!amr || input->Length(key) == 0)
    return input->Remove(key);
  const int last = *std::max_element(input->Get(key), input->Get(key) + input->Length(key));
  int count = 0;
  for (unsigned level = 0; level < amr->GetNumberOfLevels() && (ranks > 1 || count <= last);
       ++level)
    count += static_cast<int>(BlocksInLevel(amr, level));
  std::vector<int> blocks(count);
  std::iota(blocks.begin(), blocks.end(), 0);
  input->Set(key, blocks.data(), count);
}

} // namespace

bool IsStreamed(vtkInformation* output, int ranks) {
  // A filter without a controller may still sit in a pipeline that all ranks run.
  return output->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()) >
         std::max(ranks, CountRanks(vtkMultiProcessController::GetGlobalController()));
}

bool MayGoRound(vtkInformation* input) {
  const int* whole = input->Get(Pipeline::WHOLE_EXTENT());
  const double* spacing = input->Get(vtkDataObject::SPACING());
  if (!whole || !spacing || !vtkImageData::GetData(input))
    return true;
  for (int end = 0; end < 6; end += 2) {
    const double step = std::abs(spacing[end / 2]);
    if (std::abs((whole[end + 1] - whole[end]) * step - 360) < 2 * step)
      return true;
  }
  return false;
}

void AskUpstream(vtkInformation* input, vtkInformation* output, int ranks, const Reach& reach) {
  AskForAllBlocks(input, ranks);
  if (input->Has(Pipeline::WHOLE_EXTENT())) // Ranks still get only their pieces of it.
    input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
  if (!IsStreamed(output, ranks))
    return;
  input->Set(Pipeline::UPDATE_PIECE_NUMBER(), 0);
  input->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), 1);
  input->Set(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS(), 0);
  Reach layers = reach;
  for (int& samples : layers)
    samples += output->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS());
  // A curvilinear grid may meet itself anywhere, and an output that needs all may have other
  // indices.
  if (vtkDataObject* data = vtkDataObject::GetData(output);
      IsStructured(data, output) && !data->IsA("vtkStructuredGrid") &&
      *std::min_element(reach.begin(), reach.end()) < Filter::wholeAxis)
    input->Set(Pipeline::UPDATE_EXTENT(), PieceExtent(output, layers).data(), 6);
}

void AskForGhostsOfTrees(vtkInformation* input) {
  vtkInformationIntegerKey* ghosts = Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS();
  if (vtkCompositeDataSet::GetData(input) && input->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()) > 1)
    input->Set(ghosts, std::max(input->Get(ghosts), 1));
}

void MarkComplete(vtkInformation* output, vtkInformation* input) {
  vtkDataObject* data = vtkDataObject::GetData(output);
  data->GetInformation()->Set(vtkDataObject::DATA_NUMBER_OF_GHOST_LEVELS(),
                              input->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS()));
  if (IsStructured(data, output))
    data->GetInformation()->Set(vtkDataObject::ALL_PIECES_EXTENT(),
                                output->Get(Pipeline::WHOLE_EXTENT()), 6);
}

void CutToPiece(vtkDataObject* data, vtkInformation* output) {
  const int piece = output->Get(Pipeline::UPDATE_PIECE_NUMBER());
  if (data->IsA("vtkCompositeDataSet")) {
    const auto share = vtk::TakeSmartPointer(data->NewInstance());
    CopyTree(data, share, 1, piece, output->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()));
    data->Initialize();
    return CopyTree(share, data, 1);
  }
  Extent own =
      IsStructured(data, output) ? PieceExtent(output, {}) : Extent{0, piece == 0 ? 0 : -1};
  if (own[1] < own[0]) {
    const vtkNew<vtkFieldData> fields;
    fields->ShallowCopy(data->GetFieldData());
    data->Initialize();
    data->SetFieldData(fields);
  } else if (IsStructured(data, output)) {
    const int ghosts = output->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS());
    data->Crop(PieceExtent(output, {ghosts, ghosts, ghosts}).data());
    if (ghosts == 0)
      return;
    for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL})
      if (vtkUnsignedCharArray* shared = data->GetGhostArray(association)) {
        const vtkNew<vtkUnsignedCharArray> flags; // The input may hold the same array.
        flags->DeepCopy(shared);
        data->GetAttributes(association)->AddArray(flags);
      }
    vtkDataSet::SafeDownCast(data)->GenerateGhostArray(own.data());
  }
}

} // namespace eddyline
