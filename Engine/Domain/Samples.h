// Reads patches on the host: which samples are valid, and dense copies of boxes.
#pragma once

#include "Domain/Boxes.h"
#include "Domain/Patch.h"

namespace eddyline {

/// Writes the State of `count` samples along axis 0, as flags and selectors give it.
void readStates(const Patch& patch, Index3 first, int count, std::uint8_t* states);

/// Like readStates(), and also marks tuples that are NaN, infinite or fill values as invalid.
void readValidity(const Patch& patch, Index3 first, int count, std::uint8_t* states);

/// Writes input 0 of `count` samples along axis 0, tuple by tuple.
void readValues(const Patch& patch, Index3 first, int count, double* values);

/// The functions above give `absentState` and zeros where a listed patch lacks a sample. This one
/// gives the parts of `box` outside which it lacks all; for any other patch, `box` itself.
Boxes boxesIn(const Patch& patch, const Extent3& box);

/// The arrays of a listed patch as a patch of one row, which has all their tuples.
Patch asRow(Patch patch);

/// Copies the tuples in `box` from one of the patch's arrays, axis 0 fastest. Of a listed patch,
/// which has to be in its own indices, they are those of its samples, in the order of their
/// numbers.
void packValues(const Patch& patch, const ArrayRef& array, const Extent3& box, std::byte* out);

/// Writes the states in `box`, in the same order.
void packStates(const Patch& patch, const Extent3& box, std::uint8_t* out);

/// A hash of what packValues() would copy from a patch that is not listed.
std::uint64_t hashOfValues(const Patch& patch, const ArrayRef& array, const Extent3& box);

} // namespace eddyline
