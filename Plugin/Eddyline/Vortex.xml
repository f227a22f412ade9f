<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineVortex" class="vtkEddylineVortex" label="Eddyline Vortex">
      <Documentation short_help="Vorticity and vortex criteria of a velocity field.">Computes vorticity, Q, Lambda2 and other vortex criteria on the GPU, all in one pass. Stencils read across patches, ranks and periodic faces, and never from masked, hidden or NaN samples.

J is the gradient of the velocity u, S and W its symmetric and antisymmetric parts, and w the vorticity.@Formulas@</Documentation>
      @Input@
      @Flow@
      @Quantities@
      @Settings@
      <PropertyGroup label="Results">
        <Property name="Quantities"/>
        <Property name="OmegaEpsilon"/>
        <Property name="GammaRadius"/>
      </PropertyGroup>
      @Accuracy@
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/Vortex"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
