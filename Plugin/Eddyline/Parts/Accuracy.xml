<IntVectorProperty name="Order" command="SetOrder" number_of_elements="1"
    default_values="2">
  <EnumerationDomain name="enum">
    <Entry value="2" text="2"/>
    <Entry value="4" text="4"/>
    <Entry value="6" text="6"/>
    <Entry value="8" text="8"/>
  </EnumerationDomain>
  <Documentation>Order of accuracy where a sample has enough valid neighbours on both sides.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="EdgeOrder" command="SetEdgeOrder" number_of_elements="1"
    default_values="2" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="1" text="1"/>
    <Entry value="2" text="2"/>
    <Entry value="4" text="4"/>
    <Entry value="6" text="6"/>
    <Entry value="8" text="8"/>
  </EnumerationDomain>
  <Documentation>Order of accuracy beside edges and invalid samples; at most Order. 1 gives the edge values of ParaView's Gradient.</Documentation>
</IntVectorProperty>
<PropertyGroup label="Accuracy">
  <Property name="Order"/>
  <Property name="EdgeOrder"/>
</PropertyGroup>
