// One DataArray element of a .vti or .vtr file.
#pragma once

#include "Reader/Brick.h"
#include "Reader/Markup.h"

namespace eddyline {

/// An array's form, and where its values are in one piece. It serves as a part of a Brick::Array.
struct XmlArray {
  std::shared_ptr<const File> file;
  Product form;
  Extent3 box;
  std::int64_t start, end;
  std::optional<Encoding> encoding; ///< None if the numbers are in ASCII.
  bool isGhostLevels;
  int threads;

  /// Checks and returns the stored values, if the piece overlaps the `wanted` box.
  std::optional<Stored> operator()(const Extent3& wanted) const;
};

/// The box of points that an element's attribute gives as an extent.
Extent3 pointsOf(const File& file, const Element& element, const std::string& key);

/// The Product::attributes that an element such as PointData gives to the array of that name.
int attributesOf(const Element& group, const std::string& array);

/// What the arrays of one file have in common.
class XmlArrays {
public:
  XmlArrays(std::shared_ptr<const File> file, const std::deque<Element>& elements, int threads);

  XmlArray describe(const Element& array, Product::Role role, const Extent3& box) const;

private:
  int choice(const Element& element, const std::string& key,
             const std::vector<std::string>& names) const;
  void readForm(const Element& array, Product& form) const;
  void locateValues(const Element& array, XmlArray& located) const;

  std::shared_ptr<const File> file_;
  const Element* appended_; ///< Null if the file has no AppendedData.
  int threads_;
  Encoding encoding_;
  bool hasGhostLevels_; ///< Before version 2, ghosts had levels in place of flags.
};

} // namespace eddyline
