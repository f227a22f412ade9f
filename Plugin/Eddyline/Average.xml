<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineAverage" class="vtkEddylineAverage" label="Eddyline Average">
      <Documentation short_help="Means and covariances along axes and over time.">Averages arrays by volume along grid axes, over time steps, or both, in double precision. For each array it gives NAME Mean, for each array and pair A B Covariance, and Weight: the volume and the steps that counted. Along axes the output is a grid with a point for each sample that remains, so a profile goes straight into Plot Data.</Documentation>
      @Input@
      <StringVectorProperty name="Arrays" command="AddArray" clean_command="ClearArrays"
          repeat_command="1" number_of_elements_per_command="1" number_of_elements="0">
        <ArrayListDomain name="array_list" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Hints><NoDefault/><WidgetHeight number_of_rows="5"/></Hints>
        <Documentation>Arrays that are all on points or all on cells. A sample counts if it is valid in all. With none, the active scalars or else the first array are used.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Axes" command="SetAxes" number_of_elements="3"
          default_values="0 0 0" panel_widget="eddyline_axes">
        <IntRangeDomain name="range" min="0 0 0" max="1 1 1"/>
        <Documentation>The grid axes to average along; in a script, 1 or 0 for each.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="OverTime" command="SetOverTime" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Runs through the input's time steps, holding one at a time.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="TimeRange" command="SetTimeRange" number_of_elements="2"
          default_values="-1.7976931348623157e308 1.7976931348623157e308">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="OverTime" value="1"/>
        </Hints>
        <Documentation>The steps that count, both ends included.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="WeighByInterval" command="SetWeighByInterval" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="OverTime" value="1"/>
        </Hints>
        <Documentation>Weighs the steps by the trapezoidal rule. Without, they count equally.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeCovariances" command="SetComputeCovariances" number_of_elements="1"
          default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Adds the covariances of all components, such as the Reynolds stresses of a velocity.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="KeepGrid" command="SetKeepGrid" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Puts the results on the input's own grid, to take fluctuations from them.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Average">
        <Property name="Arrays"/>
        <Property name="Axes"/>
        <Property name="OverTime"/>
        <Property name="TimeRange"/>
        <Property name="WeighByInterval"/>
        <Property name="ComputeCovariances"/>
        <Property name="KeepGrid"/>
      </PropertyGroup>
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/Average"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
