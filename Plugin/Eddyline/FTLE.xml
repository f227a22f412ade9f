<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineFTLE" class="vtkEddylineFTLE" label="Eddyline FTLE">
      <Documentation short_help="The finite-time Lyapunov exponent, whose ridges are the barriers to transport.">Traces a particle from each sample on the GPU, and gives ln(largest eigenvalue of F'F) / (2 |T|), with F the gradient of the flow map. The velocity is linear between samples and between time steps. A particle stops at a face that is not periodic, or beside an invalid sample. The output is a grid of the starting points with FTLE, Displacement and Stopped.</Documentation>
      @Input@
      @Flow@
      <DoubleVectorProperty name="IntegrationTime" command="SetIntegrationTime" number_of_elements="1"
          default_values="1">
        <Documentation>T, from the present time. Forward, ridges repel; a negative time runs backward, and they attract.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Frozen" command="SetFrozen" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Keeps the present step's velocity, as does an input without steps.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="StepSize" command="SetStepSize" number_of_elements="1"
          default_values="0" panel_visibility="advanced">
        <Documentation>Of fourth-order Runge-Kutta; 0 is half a sample at the highest speed.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Refinement" command="SetRefinement" number_of_elements="1"
          default_values="1">
        <IntRangeDomain name="range" min="1" max="16"/>
        <Documentation>Particles for each interval of the grid.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Particles">
        <Property name="IntegrationTime"/>
        <Property name="Frozen"/>
        <Property name="StepSize"/>
        <Property name="Refinement"/>
      </PropertyGroup>
      @Accuracy@
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/FTLE"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
