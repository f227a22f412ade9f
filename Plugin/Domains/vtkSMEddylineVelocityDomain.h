#ifndef vtkSMEddylineVelocityDomain_h
#define vtkSMEddylineVelocityDomain_h

#include "vtkEddylineDomainsModule.h"

#include <vtkSMArrayListDomain.h>

#ifndef __VTK_WRAP__
#include "Domain/VelocityGuess.h"
#endif

/**
 * @class vtkSMEddylineVelocityDomain
 * @brief The arrays of the input, with the guessed velocity as the default.
 *
 * Separate scalars leave the property empty, as does an input that has not run yet, and the VTK
 * filter then guesses. So a script that names an array later finds no other components set.
 */
class VTKEDDYLINEDOMAINS_EXPORT vtkSMEddylineVelocityDomain : public vtkSMArrayListDomain {
public:
  static vtkSMEddylineVelocityDomain* New();
  vtkTypeMacro(vtkSMEddylineVelocityDomain, vtkSMArrayListDomain);

  int SetDefaultValues(vtkSMProperty* property, bool unchecked) override;

#ifndef __VTK_WRAP__
  /// Guesses which arrays of `data` are the velocity. The guess is empty if `data` is null.
  static eddyline::VelocityArrays Guess(vtkPVDataInformation* data, eddyline::Trust trust);
  /// Whether ParaView lists a velocity of `data` among its point arrays, cell arrays or columns.
  static int AssociationIn(vtkPVDataInformation* data, const eddyline::VelocityArrays& velocity);
#endif

protected:
  vtkSMEddylineVelocityDomain() = default;
};

#endif
