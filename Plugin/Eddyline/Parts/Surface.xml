<StringVectorProperty name="PassArrays" command="AddPassArray" clean_command="ClearPassArrays"
    repeat_command="1" number_of_elements_per_command="1" number_of_elements="0">
  <ArrayListDomain name="array_list" input_domain_name="arrays">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
      <Property name="@MainArray@" function="FieldDataSelection"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Hints><NoDefault/><WidgetHeight number_of_rows="5"/></Hints>
  <Documentation>Arrays of the input to interpolate onto the surface. They have the association of @MainArray@: points or cells.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="ComputeNormals" command="SetComputeNormals" number_of_elements="1"
    default_values="1" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>Adds the point array Normals, which face away from the inside.</Documentation>
</IntVectorProperty>
