<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineVortexTable" class="vtkEddylineVortexTable" label="Eddyline Vortex Table">
      <Documentation short_help="A row of measures for each vortex.">Finds the connected sets of samples that are inside by a vortex criterion, across patches, ranks and periodic faces. The table has the largest first: Id, Samples, Volume, Centroid, Peak, Peak Position, Vorticity Integral (on a plane, the circulation) and Enstrophy Integral. The second output is the input, with Vortex Id if that is wanted.</Documentation>
      @Input@
      @Flow@
      @Criterion@
      @Settings@
      <IntVectorProperty name="MinimumSamples" command="SetMinimumSamples" number_of_elements="1"
          default_values="1">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>Vortices with fewer samples are dropped.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeLabels" command="SetComputeLabels" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Adds Vortex Id to the second output: the row of each sample, or -1 outside.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Vortices">
        <Property name="Criterion"/>
        <Property name="IsovalueMode"/>
        <Property name="VolumeFraction"/>
        <Property name="StandardDeviations"/>
        <Property name="Isovalue"/>
        <Property name="OmegaEpsilon"/>
        <Property name="GammaRadius"/>
        <Property name="MinimumSamples"/>
        <Property name="ComputeLabels"/>
      </PropertyGroup>
      @Accuracy@
      <OutputPort index="0" name="Table"/>
      <OutputPort index="1" name="Labels"/>
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/VortexTable"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
