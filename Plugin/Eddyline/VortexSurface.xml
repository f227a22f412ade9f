<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineVortexSurface" class="vtkEddylineVortexSurface" label="Eddyline Vortex Surface">
      <Documentation short_help="The isosurface of a vortex criterion, straight from the velocity.">Computes a vortex criterion, finds an isovalue for it, and extracts that surface, all on the GPU. Only the surface comes back, with the velocity and the chosen quantities interpolated onto it. A plane gives lines. The formulas are those of Eddyline Vortex.</Documentation>
      @Input@
      @Flow@
      @Criterion@
      @Quantities@
      @Settings@
      @Surface@
      <PropertyGroup label="Surface">
        <Property name="Criterion"/>
        <Property name="IsovalueMode"/>
        <Property name="VolumeFraction"/>
        <Property name="StandardDeviations"/>
        <Property name="Isovalue"/>
        <Property name="Quantities"/>
        <Property name="OmegaEpsilon"/>
        <Property name="GammaRadius"/>
        <Property name="PassArrays"/>
        <Property name="ComputeNormals"/>
      </PropertyGroup>
      @Accuracy@
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/VortexSurface"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
