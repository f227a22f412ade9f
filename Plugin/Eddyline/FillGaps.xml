<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineFillGaps" class="vtkEddylineFillGaps" label="Eddyline Fill Gaps">
      <Documentation short_help="Replaces NaN and marked samples by a smooth continuation of the valid ones.">Solves Laplace's equation, f_xx + f_yy + f_zz = 0, in the gaps, with the valid samples fixed and no flux through walls. A gap is a sample that is NaN or infinite, or that Gap Array marks. Masked and hidden samples are walls, and stay invalid, as do gaps that touch no valid sample. The array Was Filled marks the new values.</Documentation>
      @Input@
      <StringVectorProperty name="Array" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The array to fill. It may have any number of components.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="GapArray" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2" default_values="2;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" none_string="None" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>Samples whose value in this array lies in Gap Range are gaps too.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="GapRange" command="SetGapRange" number_of_elements="2"
          default_values="1 1.7976931348623157e308">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="GapArray" value="None" index="4" inverse="1"/>
        </Hints>
        <Documentation>The values that mark a gap, both ends included.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="DetectOutliers" command="SetDetectOutliers" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Also makes gaps of the samples that fail the normalised median test of Westerweel and Scarano. The array Outlier marks them.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="OutlierThreshold" command="SetOutlierThreshold" number_of_elements="1"
          default_values="2">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="DetectOutliers" value="1"/>
        </Hints>
        <Documentation>The largest distance from the neighbours' median, over their spread plus the noise.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="OutlierNoise" command="SetOutlierNoise" number_of_elements="1"
          default_values="-1">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="DetectOutliers" value="1"/>
        </Hints>
        <Documentation>In the array's unit, such as 0.1 for pixels. With -1 it is found around each sample, so units do not matter.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="MaximumDistance" command="SetMaximumDistance" number_of_elements="1"
          default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Fills only within this many samples of valid data, along every axis; 0 means everywhere.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Tolerance" command="SetTolerance" number_of_elements="1"
          default_values="1e-5" panel_visibility="advanced">
        <Documentation>The error allowed, relative to the range of the valid data.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="ResultArrayName" command="SetResultArrayName" number_of_elements="1"
          default_values="Filled">
        <Documentation>The name of the result.</Documentation>
      </StringVectorProperty>
      <PropertyGroup label="Gaps">
        <Property name="Array"/>
        <Property name="GapArray"/>
        <Property name="GapRange"/>
        <Property name="DetectOutliers"/>
        <Property name="OutlierThreshold"/>
        <Property name="OutlierNoise"/>
        <Property name="MaximumDistance"/>
        <Property name="Tolerance"/>
        <Property name="ResultArrayName"/>
      </PropertyGroup>
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/FillGaps"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
