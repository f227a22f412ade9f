<StringVectorProperty name="MaskArray" command="SetInputArrayToProcess"
    number_of_elements="5" element_types="0 0 0 0 2" default_values="1;0;0;0;None" default_values_delimiter=";">
  <ArrayListDomain name="array_list" none_string="None" input_domain_name="arrays">
    <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
  </ArrayListDomain>
  <Documentation>Samples whose value in this array lies outside Mask Range are invalid: they influence no result. A vector counts by its magnitude.</Documentation>
</StringVectorProperty>
<DoubleVectorProperty name="MaskRange" command="SetMaskRange" number_of_elements="2"
    default_values="1 1.7976931348623157e308">
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="MaskArray" index="4" value="None" inverse="1"/>
  </Hints>
  <Documentation>The mask values that are valid, both ends included.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="InvertMask" command="SetInvertMask" number_of_elements="1"
    default_values="0">
  <BooleanDomain name="bool"/>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="MaskArray" index="4" value="None" inverse="1"/>
  </Hints>
  <Documentation>Makes the samples in Mask Range the invalid ones, for an array that marks solids.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="DetectFillValues" command="SetDetectFillValues" number_of_elements="1"
    default_values="1" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>Takes the numbers with which files mark missing data, such as NetCDF's 9.96921e36 or a vector of -9999, as invalid samples.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="UseFillValue" command="SetUseFillValue" number_of_elements="1"
    default_values="0" panel_visibility="@FillVisibility@">
  <BooleanDomain name="bool"/>
  <Documentation>Gives invalid samples Fill Value as their result, in place of NaN.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="FillValue" command="SetFillValue" number_of_elements="1"
    default_values="0" panel_visibility="@FillVisibility@">
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="UseFillValue" value="1"/>
  </Hints>
  <Documentation>The result of invalid samples.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="Coordinates" command="SetCoordinates" number_of_elements="1"
    default_values="4">
  <EnumerationDomain name="enum">
    <Entry value="4" text="Automatic"/>
    <Entry value="0" text="Cartesian"/>
    <Entry value="1" text="Longitude Latitude"/>
    <Entry value="2" text="Axisymmetric About X"/>
    <Entry value="3" text="Axisymmetric About Y"/>
  </EnumerationDomain>
  <Documentation>What the positions of an image or rectilinear grid mean. Automatic takes a whole globe as Longitude Latitude. Longitude Latitude: x and y are degrees east and north, and vectors are east, north, up. Axisymmetric: the plane z = 0 of a flow that is symmetric about that axis, with the swirl as z component.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="SphereRadius" command="SetSphereRadius" number_of_elements="1"
    default_values="6371008.8">
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Coordinates" values="1 4"/>
  </Hints>
  <Documentation>For Longitude Latitude, in the unit of z. The default is the Earth's mean radius in metres.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="Periodic" command="SetPeriodic" number_of_elements="3"
    default_values="0 0 0" panel_widget="eddyline_axes">
  <IntRangeDomain name="range" min="0 0 0" max="1 1 1"/>
  <Documentation>The grid axes along which the data wraps around, at the bounds of the whole input; in a script, 1 or 0 for each.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="PeriodicEndsCoincide" command="SetPeriodicEndsCoincide" number_of_elements="1"
    default_values="0">
  <BooleanDomain name="bool"/>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Periodic" value="1" index="0"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Periodic" value="1" index="1"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Periodic" value="1" index="2"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
  <Documentation>For point data: whether the last sample of a periodic axis repeats the first.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="JoinPatches" command="SetJoinPatches" number_of_elements="1"
    default_values="1" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>Lets stencils read across patches whose samples line up. Without, each patch is treated alone.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="Device" command="SetDevice" number_of_elements="1"
    default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Automatic"/>
    <Entry value="1" text="GPU"/>
    <Entry value="2" text="CPU"/>
  </EnumerationDomain>
  <Documentation>Automatic takes a GPU if one can be used, and else the CPU. GPU gives an error with the reason if there is none.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="MemoryLimit" command="SetMemoryLimit" number_of_elements="1"
    default_values="0" panel_visibility="advanced">
  <IntRangeDomain name="range" min="0"/>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Device" value="2" inverse="1"/>
  </Hints>
  <Documentation>MiB of GPU memory to use; 0 means most of what is free. Larger inputs run in passes.</Documentation>
</IntVectorProperty>
<StringVectorProperty name="Report" command="GetReport" number_of_elements="1"
    information_only="1" panel_visibility="default">
  <Documentation>JSON on the last run, over all ranks: where it ran, what it moved, and how long it took.</Documentation>
</StringVectorProperty>
<PropertyGroup label="Valid Samples">
  <Property name="MaskArray"/>
  <Property name="MaskRange"/>
  <Property name="InvertMask"/>
  <Property name="DetectFillValues"/>
  <Property name="UseFillValue"/>
  <Property name="FillValue"/>
</PropertyGroup>
<PropertyGroup label="Domain">
  <Property name="Coordinates"/>
  <Property name="SphereRadius"/>
  <Property name="Periodic"/>
  <Property name="PeriodicEndsCoincide"/>
  <Property name="JoinPatches"/>
</PropertyGroup>
<PropertyGroup label="Execution">
  <Property name="Device"/>
  <Property name="MemoryLimit"/>
</PropertyGroup>
<PropertyGroup label="Last Run" panel_widget="eddyline_report">
  <Property name="Report"/>
</PropertyGroup>
