// From terms to instructions. Terms are computed depth first, which keeps few of them waiting. When
// the registers run out, the term whose next use is furthest away gives up its register.
#include "Operators/Calculator/Assembler.h"

#include "Operators/Derivatives/Degenerate.h"

namespace eddyline::formula {
namespace {

/// Whether one instruction can make the node anew, from no other term.
bool isLeaf(const Node& node) {
  return node.op < Op::slope;
}

class Assembler {
public:
  PointwiseStencil stencil{};
  std::vector<Instruction> code;
  Index3 reach{};
  int spilled = 0; ///< The components of the stencil's field 1, which holds spilled values.

  Assembler(const Program& program, const Graph& graph, const std::vector<Store>& stores,
            const std::vector<int>& fieldOf)
      : nodes_(graph.nodes), fieldOf_(fieldOf), isDouble_(program.computesInDouble()),
        holders_(registersFor(isDouble_ ? 8 : 4), -1) {
    stencil.fieldCount = 2;
    for (const Store& store : stores)
      order(store);
    for (int i = static_cast<int>(planned_.size()) - 1; i >= 0; --i)
      for (const int operand : operandsOf(planned_[i]))
        if (operand >= 0)
          values_[operand].uses.push_back(i);
    placeSlopes();
    for (const Store& planned : planned_)
      emit(planned);
  }

private:
  struct Value {
    std::vector<int> uses; ///< The instructions still to read the value, the next one last.
    int place = -1;        ///< The value's register, or -1.
    int spill = -1;
    bool isOrdered = false;
  };

  /// A planned instruction without a field computes its term.
  std::array<int, 3> operandsOf(const Store& planned) const {
    return planned.field < 0 ? nodes_[planned.node].operands : std::array{planned.node, -1, -1};
  }

  void order(const Store& store) {
    for (std::vector open{store.node}; !open.empty();) {
      const int number = open.back();
      const std::array<int, 3>& operands = nodes_[number].operands;
      const auto* const waiting = std::find_if(operands.begin(), operands.end(), [&](int operand) {
        return operand >= 0 && !values_[operand].isOrdered;
      });
      if (waiting != operands.end()) {
        open.push_back(*waiting);
        continue;
      }
      if (!std::exchange(values_[number].isOrdered, true) && nodes_[number].op > Op::slope)
        planned_.push_back({number, -1, 0});
      open.pop_back();
    }
    planned_.push_back(store);
  }

  void placeSlopes() {
    for (auto& [number, value] : values_)
      if (const Node& node = nodes_[number]; node.op == Op::slope) {
        value.place =
            3 * listed(stencil.slopes, stencil.slopeCount, node.component / 3) + node.component % 3;
        holders_[value.place] = number;
      }
    stencil.registers = 3 * stencil.slopeCount;
  }

  /// Adds `item` to `items` unless it is there already, and returns its index.
  static int listed(int* items, int& count, int item) {
    const auto place = static_cast<int>(std::find(items, items + count, item) - items);
    items[place] = item;
    count = std::max(count, place + 1);
    return place;
  }

  static Instruction make(Op op, int field = 0, int component = 0) {
    constexpr std::uint8_t none = Instruction::none;
    Instruction instruction{op, none, {none, none, none}, static_cast<std::uint8_t>(field), {}};
    instruction.place = {component, {}};
    return instruction;
  }

  int slotOf(int field) { return listed(stencil.fields, stencil.fieldCount, field); }

  void setConstant(Instruction& instruction, double value) const {
    instruction.in[1] = Instruction::immediate;
    if (isDouble_)
      instruction.inDouble = value;
    else
      instruction.inFloat =
          static_cast<float>(std::abs(value) > 3.4028235e38 ? value * INFINITY : value);
  }

  /// Gives a term a register, without evicting any of the terms in `kept`.
  std::uint8_t takeRegister(int number, const std::array<int, 3>& kept) {
    const auto neededAt = [&](int holder) {
      return holder < 0                                     ? std::numeric_limits<int>::max()
             : std::count(kept.begin(), kept.end(), holder) ? -1
                                                            : values_[holder].uses.back();
    };
    const auto holder = std::max_element(holders_.begin(), holders_.end(),
                                         [&](int a, int b) { return neededAt(a) < neededAt(b); });
    const auto place = static_cast<std::uint8_t>(holder - holders_.begin());
    if (*holder >= 0) {
      Value& evicted = values_[*holder];
      evicted.place = -1;
      if (!isLeaf(nodes_[*holder]) && evicted.spill < 0)
        code.emplace_back(make(Op::store, 1, evicted.spill = spilled++)).in[0] = place;
    }
    *holder = number;
    values_[number].place = place;
    stencil.registers = std::max(stencil.registers, place + 1);
    return place;
  }

  void fetch(int number, const std::array<int, 3>& kept) {
    const Node& node = nodes_[number];
    Instruction instruction = make(Op::load, 1, values_[number].spill);
    if (node.op == Op::constant)
      setConstant(instruction = make(Op::copy), node.constant);
    else if (isLeaf(node))
      instruction =
          make(node.op, node.source < 0 ? 0 : slotOf(fieldOf_[node.source]), node.component);
    for (int axis = 0; axis < 3 && node.op == Op::shifted; ++axis) {
      instruction.place.shift[axis] = static_cast<std::int8_t>(node.shift[axis]);
      reach[axis] = std::max(reach[axis], std::abs(node.shift[axis]));
    }
    instruction.out = takeRegister(number, kept);
    code.push_back(instruction);
  }

  void emit(const Store& planned) {
    std::array<int, 3> operands = operandsOf(planned);
    Instruction instruction = planned.field < 0
                                  ? make(nodes_[planned.node].op)
                                  : make(Op::store, slotOf(planned.field), planned.component);
    if ((instruction.op == Op::add || instruction.op == Op::multiply) &&
        nodes_[operands[0]].op == Op::constant)
      std::swap(operands[0], operands[1]);
    for (int i = 0; i < 3 && operands[i] >= 0; ++i)
      if (i == 1 && nodes_[operands[i]].op == Op::constant)
        setConstant(instruction, nodes_[operands[i]].constant);
      else if (values_[operands[i]].place < 0)
        fetch(operands[i], operands);

    for (int i = 0; i < 3 && operands[i] >= 0; ++i) {
      Value& value = values_[operands[i]];
      const bool isPrevious = !code.empty() && code.back().out == value.place;
      if (instruction.in[i] != Instruction::immediate)
        instruction.in[i] =
            static_cast<std::uint8_t>(isPrevious ? Instruction::previous : value.place);
      value.uses.pop_back();
      if (value.uses.empty() && value.place >= 0) {
        holders_[value.place] = -1;
        if (isPrevious) // The register is now free, so no value has to be stored in between.
          code.back().out = Instruction::none;
      }
    }
    if (planned.field < 0) {
      const std::size_t before = code.size();
      instruction.out = takeRegister(planned.node, operands);
      for (std::uint8_t& in : instruction.in)
        if (in == Instruction::previous && code.size() > before)
          in = code[before - 1].out;
    }
    code.push_back(instruction);
  }

  const std::vector<Node>& nodes_;
  const std::vector<int>& fieldOf_;
  bool isDouble_;
  std::vector<int> holders_; ///< The term in each register, or -1.
  std::vector<Store> planned_;
  std::map<int, Value> values_;
};

} // namespace

void addPointwise(Program& program, const Graph& graph, const std::vector<Store>& stores,
                  const std::vector<int>& fieldOf, const DerivativeStencil& derivatives) {
  Assembler assembled(program, graph, stores, fieldOf);
  PointwiseStencil& stencil = assembled.stencil;
  stencil.derivatives = derivatives;
  stencil.code = program.addTable(assembled.code.data(), assembled.code.size());
  stencil.length = static_cast<int>(assembled.code.size());
  if (assembled.spilled > 0)
    stencil.fields[1] = program.addField({{assembled.spilled, program.fields[0].type}});

  std::set<int> outputs;
  for (const Store& store : stores)
    outputs.insert(store.field);
  const Index3 forSlopes =
      program.grid.toGrid(Index3::filled(stencil.slopeCount > 0 ? derivatives.rule.reach(1) : 0));
  const Index3 reach =
      Index3::generate([&](int axis) { return std::max(assembled.reach[axis], forSlopes[axis]); });
  Stage& stage = program.addSweep(stencil, reach, 0, {outputs.begin(), outputs.end()});
  if (stencil.slopeCount > 0)
    stage.append(ThinStencil{{}, 1, true});
  std::copy_if(stencil.fields + 2, stencil.fields + stencil.fieldCount,
               std::back_inserter(stage.alsoReads),
               [&](int field) { return outputs.count(field) == 0; });
  const bool shifts = std::any_of(assembled.code.begin(), assembled.code.end(),
                                  [](const Instruction& next) { return next.op == Op::shifted; });
  if (!shifts && !program.grid.curved && program.domain.coordinates().isCartesian())
    program.addDenseSweep(stencil);
}

} // namespace eddyline::formula
