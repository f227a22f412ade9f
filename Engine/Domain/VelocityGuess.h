// Finds the velocity among a dataset's arrays. Every front end asks here, so that all agree.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace eddyline {

struct ArrayDescription {
  std::string name;
  int components;
  bool cells;
  bool activeVectors;
};

struct VelocityArrays {
  bool cells = false;
  std::vector<std::string> names; ///< A vector, or two or three scalars; empty for no velocity.
  /// Whether a mesh has them on points and on cells. Only the values can tell which to take.
  bool isOnBoth = false;
};

/// Which array wins if one is the active vectors, and another is named like a velocity.
enum class Trust { ActiveVectors, Names };

inline std::string inLowerCase(std::string name) {
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

/// How much a name suggests a velocity: 3 for "U" and "Velocity", 2 for names such as "v_x", "xvel"
/// or "FluidVelocity", 1 for others that start with u or v, and else 0.
inline int velocityLikeness(std::string name) {
  name = inLowerCase(name);
  // A table's column may have blanks and quotes before its name, and a unit behind it.
  name.erase(0, name.find_first_not_of(" \"'"));
  if (const std::size_t unit = name.find_last_of(" [("); name.find('/', unit) != std::string::npos)
    name.erase(name.find_last_not_of(" [(", unit) + 1);
  if (name == "u" || name == "velocity")
    return 3;
  // The letters "vel" count unless they are within another word, such as "level" or "wavelet".
  const std::size_t vel = name.find("vel");
  if (name.find("veloc") != std::string::npos ||
      (vel != std::string::npos &&
       (vel == 0 || std::string_view("ae").find(name[vel - 1]) == std::string::npos)))
    return 2;
  if (name.find_first_of("uv") != 0 || name.rfind("vort", 0) == 0)
    return 0;
  const std::string axis = name.substr(name[1] == '_' ? 2 : 1);
  return axis.empty() || axis == "x" || axis == "0" || axis == "1" ? 2 : 1;
}

/// The scalars whose names differ from that of `first` in one letter, as "velocity_y" and
/// "velocity_z" do from "velocity_x", with `first` in front. Empty if there are none.
inline std::vector<std::string> siblingsOf(const ArrayDescription& first,
                                           const std::vector<ArrayDescription>& arrays) {
  const auto isScalar = [&](const std::string& name) {
    return std::any_of(arrays.begin(), arrays.end(), [&](const ArrayDescription& array) {
      return array.name == name && array.cells == first.cells && array.components == 1;
    });
  };
  for (std::size_t at = first.name.size(); at-- > 0;)
    for (const std::string_view letters : {"xyz", "XYZ", "uvw", "UVW", "012", "123"}) {
      // A bare x is a coordinate, and numbers also tell apart such arrays as species1 and species2.
      const bool doubtful = first.name.size() == 1 || std::isdigit(letters[0]);
      if (first.name[at] != letters[0] || (doubtful && velocityLikeness(first.name) == 0))
        continue;
      std::vector<std::string> names;
      std::string name = first.name;
      for (const char letter : letters) {
        name[at] = letter;
        if (!isScalar(name))
          break;
        names.push_back(name);
      }
      if (names.size() > 1)
        return names;
    }
  return {};
}

/// Among equally likely choices a vector beats three scalars, three beat two, and the first wins.
inline VelocityArrays guessVelocity(const std::vector<ArrayDescription>& arrays, Trust trust) {
  VelocityArrays best;
  std::tuple<bool, int, bool, bool, std::size_t> bestRank;
  for (const ArrayDescription& array : arrays) {
    const bool isVector = array.components == 2 || array.components == 3;
    const std::vector<std::string> names =
        isVector ? std::vector{array.name} : siblingsOf(array, arrays);
    const std::tuple rank(array.activeVectors && trust == Trust::ActiveVectors,
                          velocityLikeness(array.name), array.activeVectors, isVector,
                          names.size());
    if (!names.empty() && rank > bestRank) {
      best = {array.cells, names};
      bestRank = rank;
    }
  }
  return best;
}

} // namespace eddyline
