#include "Requests.h"

#include "ControllerRanks.h"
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
#include <vtkTable.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <numeric>

namespace eddyline {
namespace {

using Extent = std::array<int, 6>;

bool HasExtent(vtkDataObject* data, vtkInformation* info) {
  return data && data->GetExtentType() == VTK_3D_EXTENT && info->Has(Pipeline::WHOLE_EXTENT());
}

/// A hyper tree grid has an extent too, but cannot be cut to another.
bool IsStructured(vtkDataObject* data, vtkInformation* info) {
  return HasExtent(data, info) && data->IsA("vtkDataSet");
}

/// The piece that `output` asks for, without ghosts. It may be empty.
Extent PieceExtent(vtkInformation* output) {
  Extent asked{}, piece{0, -1, 0, -1, 0, -1};
  output->Get(output->Has(Pipeline::UPDATE_EXTENT()) ? Pipeline::UPDATE_EXTENT()
                                                     : Pipeline::WHOLE_EXTENT(),
              asked.data());
  const int mode = output->Has(vtkExtentTranslator::UPDATE_SPLIT_MODE())
                       ? output->Get(vtkExtentTranslator::UPDATE_SPLIT_MODE())
                       : vtkExtentTranslator::BLOCK_MODE;
  vtkNew<vtkExtentTranslator>()->PieceToExtentThreadSafe(
      output->Get(Pipeline::UPDATE_PIECE_NUMBER()),
      output->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()), 0, asked.data(), piece.data(), mode, 0);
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

eddyline_plan PlanOf(const Filter* filter, vtkInformation* input, vtkInformation* output,
                     int ranks) {
  eddyline_request request{};
  request.in_pipeline = 1;
  request.is_range = input->Length(Pipeline::TIME_STEPS()) == 0;
  auto* const times = request.is_range ? Pipeline::TIME_RANGE() : Pipeline::TIME_STEPS();
  request.times = input->Get(times);
  request.time_count = input->Length(times);
  request.has_time = input->Has(Pipeline::UPDATE_TIME_STEP());
  request.time = input->Get(Pipeline::UPDATE_TIME_STEP());
  if (!output)
    return planRequest(filter, request);

  request.pieces = output->Get(Pipeline::UPDATE_NUMBER_OF_PIECES());
  // A filter without a controller may still sit in a pipeline that all ranks run.
  request.ranks = std::max(ranks, CountRanks(vtkMultiProcessController::GetGlobalController()));
  request.ghost_levels = output->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS());
  input->Get(Pipeline::WHOLE_EXTENT(), request.input_extent);
  if (vtkImageData::GetData(input) && input->Has(Pipeline::WHOLE_EXTENT()))
    input->Get(vtkDataObject::SPACING(), request.spacing);
  if (vtkDataObject* data = vtkDataObject::GetData(output); IsStructured(data, output)) {
    request.has_coordinate_lines = !data->IsA("vtkStructuredGrid") && !vtkTable::GetData(input);
    output->Get(Pipeline::WHOLE_EXTENT(), request.output_extent);
    std::copy_n(PieceExtent(output).data(), 6, request.piece_extent);
  }
  return planRequest(filter, request);
}

void AskUpstream(vtkInformation* input, int ranks, const eddyline_plan& plan) {
  AskForAllBlocks(input, ranks);
  if (plan.asks_for_time)
    input->Set(Pipeline::UPDATE_TIME_STEP(), plan.time);
  if (input->Has(Pipeline::WHOLE_EXTENT())) // Ranks still get only their pieces of it.
    input->Set(Pipeline::UPDATE_EXTENT(), plan.input_extent, 6);
  if (!plan.is_streamed)
    return;
  input->Set(Pipeline::UPDATE_PIECE_NUMBER(), 0);
  input->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), 1);
  input->Set(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS(), 0);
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
  if (HasExtent(data, output))
    data->GetInformation()->Set(vtkDataObject::ALL_PIECES_EXTENT(),
                                output->Get(Pipeline::WHOLE_EXTENT()), 6);
}

void CutToPiece(vtkDataObject* data, vtkInformation* output, const eddyline_plan& plan) {
  const int piece = output->Get(Pipeline::UPDATE_PIECE_NUMBER());
  if (data->IsA("vtkCompositeDataSet")) {
    const auto share = vtk::TakeSmartPointer(data->NewInstance());
    CopyTree(data, share, 1, piece, output->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()));
    data->Initialize();
    return CopyTree(share, data, 1);
  }
  Extent own = IsStructured(data, output) ? PieceExtent(output) : Extent{0, piece == 0 ? 0 : -1};
  if (own[1] < own[0]) {
    const vtkNew<vtkFieldData> fields;
    fields->ShallowCopy(data->GetFieldData());
    data->Initialize();
    data->SetFieldData(fields);
  } else if (IsStructured(data, output)) {
    data->Crop(plan.kept_extent);
    if (output->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS()) == 0)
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
