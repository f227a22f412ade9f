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
 * It serves the properties Velocity and VelocityY. The second also gives VelocityZ its default, so
 * that a script which names two components does not get a third.
 */
class VTKEDDYLINEDOMAINS_EXPORT vtkSMEddylineVelocityDomain : public vtkSMArrayListDomain {
public:
  static vtkSMEddylineVelocityDomain* New();
  vtkTypeMacro(vtkSMEddylineVelocityDomain, vtkSMArrayListDomain);

  int SetDefaultValues(vtkSMProperty* property, bool unchecked) override;

#ifndef __VTK_WRAP__
  /// Empty if `data` is null.
  static eddyline::VelocityArrays Guess(vtkPVDataInformation* data, eddyline::Trust trust);
#endif

protected:
  vtkSMEddylineVelocityDomain() = default;
};

#endif
