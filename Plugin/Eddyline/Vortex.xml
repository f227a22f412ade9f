<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineVortex" class="vtkEddylineVortex" label="Eddyline Vortex">
      <Documentation short_help="Vorticity and vortex criteria of a velocity field.">Computes vorticity, Q, Lambda2 and other vortex criteria on the GPU, all in one pass. Stencils read across patches, ranks and periodic faces, and never from masked, hidden or NaN samples.</Documentation>
      @Input@
      <StringVectorProperty name="Velocity" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Vectors" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>A vector of 2 or 3 components, or the x component if Velocity Y is chosen.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="VelocityY" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2" default_values="2;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" none_string="None" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The y component, if the velocity is saved as separate scalars.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="VelocityZ" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2" default_values="3;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" none_string="None" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The z component, if the velocity is saved as three separate scalars.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="Quantities" command="SetQuantityStatus" clean_command="ClearQuantities"
          repeat_command="1" number_of_elements_per_command="2" number_of_elements="4" element_types="2 0"
          default_values="Vorticity;1;Q Criterion;1" default_values_delimiter=";">
        <ArraySelectionDomain name="quantities">
          <String value="Gradient"/>
          <String value="Divergence"/>
          <String value="Vorticity"/>
          <String value="Vorticity Magnitude"/>
          <String value="Enstrophy"/>
          <String value="Helicity"/>
          <String value="Normalized Helicity"/>
          <String value="Strain Rate"/>
          <String value="Q Criterion"/>
          <String value="Second Invariant"/>
          <String value="Delta Criterion"/>
          <String value="Lambda2"/>
          <String value="Swirling Strength"/>
          <String value="Liutex"/>
          <String value="Okubo-Weiss"/>
        </ArraySelectionDomain>
        <Documentation>The arrays to add. Vortices have positive Q Criterion, Delta Criterion and Swirling Strength, and negative Lambda2 and Okubo-Weiss.</Documentation>
        <Hints><NoDefault/><WidgetHeight number_of_rows="15"/></Hints>
      </StringVectorProperty>
      <PropertyGroup label="Flow">
        <Property name="Velocity"/>
        <Property name="VelocityY"/>
        <Property name="VelocityZ"/>
      </PropertyGroup>
      <PropertyGroup label="Results">
        <Property name="Quantities"/>
      </PropertyGroup>
      @Accuracy@
      @Common@
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
