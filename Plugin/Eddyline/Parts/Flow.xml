<StringVectorProperty name="Velocity" command="SetInputArrayToProcess"
    number_of_elements="5" element_types="0 0 0 0 2">
  <EddylineVelocityDomain name="array_list" input_domain_name="arrays">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </EddylineVelocityDomain>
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
<PropertyGroup label="Flow">
  <Property name="Velocity"/>
  <Property name="VelocityY"/>
  <Property name="VelocityZ"/>
</PropertyGroup>
