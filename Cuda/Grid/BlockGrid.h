// Blocks, their masks, and fields whose types and components are chosen at run time.
//
//     topology   sorted keys, and the neighbours of each block
//     mask 0     | a bit for each sample of block 0 | of block 1 | ...
//     field 0    | a plane for each component of block 0 | of block 1 | ...
#pragma once

#include "Grid/BlockView.h"
#include "Grid/ScalarType.h"

#include <vector>

namespace eddyline {

/// What a kernel sees of a field, from block `firstBlock` on.
struct FieldRef {
  void* data = nullptr;
  int components = 0;
  int firstBlock = 0;
  ScalarType type = ScalarType::float32;

  EDDYLINE_HD bool isDouble() const { return type == ScalarType::float64; }

  template <class Shape, class T>
  EDDYLINE_HD FieldView<Shape, T> as() const {
    return {static_cast<T*>(data), components * Shape::size};
  }

  template <class Shape, class T>
  EDDYLINE_HD T* plane(int block, int component) const {
    return as<Shape, T>().plane(block - firstBlock, component);
  }

  /// Calls `visit(pointer)` with a plane of floats or doubles, to write a `Value` to it. The field
  /// must have no more precision than `Value`.
  template <class Shape, class Value, class F>
  EDDYLINE_HD void write(int block, int component, F visit) const {
    if constexpr (sizeof(Value) == sizeof(double)) {
      if (isDouble())
        return visit(plane<Shape, double>(block, component));
    }
    visit(plane<Shape, float>(block, component));
  }
};

/// What a field holds for each sample.
struct FieldType {
  int components = 1;
  ScalarType type = ScalarType::float32;

  std::size_t sampleBytes() const { return static_cast<std::size_t>(components) * bytesOf(type); }
  FieldRef at(void* data, int firstBlock = 0) const { return {data, components, firstBlock, type}; }
};

/// Masks and fields start uninitialised. Copies of a grid share its memory, which is freed with the
/// last of them, so each field can be kept for as long as it is of use.
template <int Dim>
class BlockGrid {
public:
  struct Field : FieldType {
    std::shared_ptr<const Buffer<std::byte>> memory; ///< May have room for more blocks.
  };

  std::vector<Field> fields;

  BlockGrid() = default;

  /// `keys` are sorted, distinct, and in the memory of `context`. A block has `blockSize` samples.
  template <class Context>
  BlockGrid(const Context& context, Buffer<Index<Dim>> keys, int blockSize, int masks)
      : maskWords_(keys.size() * ceilDiv(blockSize, 32)),
        blocks_(std::make_shared<Blocks>(
            Blocks{{context, std::move(keys)},
                   context.template allocate<std::uint32_t>(masks * maskWords_)})) {}

  /// Adds a field with room for `samples` samples.
  template <class Context>
  void addField(const Context& context, FieldType type, std::size_t samples) {
    fields.push_back(
        {type, std::make_shared<Buffer<std::byte>>(
                   context.template allocate<std::byte>(samples * type.sampleBytes()))});
  }

  std::vector<FieldRef> fieldViews() const {
    std::vector<FieldRef> views;
    for (const Field& field : fields)
      views.push_back(field.at(field.memory->data()));
    return views;
  }

  TopologyView<Dim> topology() const {
    return blocks_ ? blocks_->topology.view() : TopologyView<Dim>{};
  }

  /// Each mask follows the one before it in memory.
  std::uint32_t* mask(int number) const {
    return blocks_ ? blocks_->masks.data() + number * maskWords_ : nullptr;
  }

  /// The table of Topology::full(), which is built on first use.
  template <class Context>
  const int* fullNeighbours(const Context& context) {
    return blocks_ ? blocks_->topology.full(context) : nullptr;
  }

  /// The bytes of the keys, masks and neighbour tables.
  std::size_t topologyBytes() const {
    return blocks_ ? blocks_->topology.bytes() + blocks_->masks.bytes() : 0;
  }

  std::size_t bytes() const {
    std::size_t sum = topologyBytes();
    for (const Field& field : fields)
      sum += field.memory->bytes();
    return sum;
  }

private:
  struct Blocks {
    Topology<Dim> topology;
    Buffer<std::uint32_t> masks;
  };

  std::size_t maskWords_ = 0;
  std::shared_ptr<Blocks> blocks_;
};

} // namespace eddyline
