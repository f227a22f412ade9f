#include "Run/Mesh/CaseTable.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace eddyline {
namespace {

/// The corners of a cube's face, going around the face.
using FaceCorners = std::array<int, 4>;

int edgeBetween(int a, int b) {
  return (a & b) + 8 * ((a ^ b) >> 1);
}

/// Adds a line around each stretch of corners that are above: from the edge at which a walk around
/// the face leaves the stretch, to that at which it entered.
void cutFace(const FaceCorners& face, int above, std::map<int, int>& lines) {
  const auto isAbove = [&](int i) { return (above >> face[i % 4] & 1) != 0; };
  for (int before = 0; before < 4; ++before) {
    if (isAbove(before) || !isAbove(before + 1))
      continue;
    int last = before + 1;
    while (isAbove(last + 1))
      ++last;
    lines[edgeBetween(face[last % 4], face[(last + 1) % 4])] =
        edgeBetween(face[before], face[(before + 1) % 4]);
  }
}

/// Clockwise, as seen from outside the cube.
FaceCorners faceOf(int axis, int side) {
  const int first = side << axis;
  const int u = 1 << (axis + 1 + side) % 3;
  const int v = 1 << (axis + 2 - side) % 3;
  return {first, first + u, first + u + v, first + v};
}

bool shareAFace(int a, int b) {
  for (int axis = 0; axis < 3; ++axis)
    if (a / 8 != axis && b / 8 != axis && ((a ^ b) >> axis & 1) == 0)
      return true;
  return false;
}

/// Turns the loop until no diagonal from its first point lies in a face of the cube, where the
/// neighbouring cube could have the same one.
void chooseApex(std::vector<int>& loop) {
  const auto inFace = [&](int edge) { return shareAFace(loop[0], edge); };
  for (std::size_t turns = 0;
       turns < loop.size() && std::any_of(loop.begin() + 2, loop.end() - 1, inFace); ++turns)
    std::rotate(loop.begin(), loop.begin() + 1, loop.end());
}

CaseTable makeSquareCases() {
  CaseTable table{};
  for (int above = 0; above < 16; ++above) {
    std::map<int, int> lines;
    cutFace(faceOf(2, 0), above, lines);
    std::uint8_t* next = table.edges[above];
    for (const auto& [from, to] : lines) {
      *next++ = from;
      *next++ = to;
      ++table.cells[above];
    }
  }
  return table;
}

/// The lines on the six faces join up to loops, and each loop becomes a fan of triangles.
CaseTable makeCubeCases() {
  CaseTable table{};
  for (int above = 0; above < 256; ++above) {
    std::map<int, int> lines;
    for (int face = 0; face < 6; ++face)
      cutFace(faceOf(face / 2, face % 2), above, lines);
    for (std::uint8_t* next = table.edges[above]; !lines.empty();) {
      std::vector<int> loop;
      for (int edge = lines.begin()->first; lines.count(edge) > 0;
           edge = lines.extract(edge).mapped())
        loop.push_back(edge);
      chooseApex(loop);
      for (std::size_t i = 2; i < loop.size(); ++i, ++table.cells[above])
        for (const int edge : {loop[0], loop[i - 1], loop[i]})
          *next++ = edge;
    }
  }
  return table;
}

} // namespace

const CaseTable& squareCases() {
  static const CaseTable table = makeSquareCases();
  return table;
}

const CaseTable& cubeCases() {
  static const CaseTable table = makeCubeCases();
  return table;
}

} // namespace eddyline
