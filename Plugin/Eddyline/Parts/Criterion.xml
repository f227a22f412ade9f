<StringVectorProperty name="Criterion" command="SetCriterion" number_of_elements="1"
    default_values="Q Criterion">
  <StringListDomain name="criteria">@Criteria@</StringListDomain>
  <Documentation>The inside is above the isovalue; for Lambda2 and Okubo-Weiss, below.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="IsovalueMode" command="SetIsovalueMode" number_of_elements="1"
    default_values="@IsovalueMode@" panel_widget="eddyline_isovalue">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Volume Fraction"/>
    <Entry value="1" text="Value"/>
    <Entry value="2" text="Standard Deviations"/>
  </EnumerationDomain>
  <Documentation>Whether to give the isovalue, or have it found. The value used is in the field array Isovalue.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="VolumeFraction" command="SetVolumeFraction" number_of_elements="1"
    default_values="0.05">
  <DoubleRangeDomain name="range" min="0" max="1"/>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="IsovalueMode" value="0"/>
  </Hints>
  <Documentation>The share of the valid volume that is inside.</Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="StandardDeviations" command="SetStandardDeviations" number_of_elements="1"
    default_values="1">
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="IsovalueMode" value="2"/>
  </Hints>
  <Documentation>The isovalue is the criterion's mean plus this many standard deviations, both by volume; for Lambda2 and Okubo-Weiss, minus.</Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="Isovalue" command="SetIsovalue" number_of_elements="1"
    default_values="0">
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="IsovalueMode" value="1"/>
  </Hints>
  <Documentation>The value of the criterion at the edge of a vortex.</Documentation>
</DoubleVectorProperty>
