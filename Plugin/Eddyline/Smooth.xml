<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineSmooth" class="vtkEddylineSmooth" label="Eddyline Smooth">
      <Documentation short_help="Gaussian, box, median and custom filters.">Smooths each component of an array, across patches, ranks and periodic faces. Gaussian and Box give sum(w f) / sum(w) over the valid samples in the window, with w = exp(-d^2 / (2 sigma^2)) or 1, so a constant stays constant up to every wall. Median gives the middle valid value, or the mean of the middle two. Custom gives sum(w f), in which invalid samples count as 0. Flat axes are ignored.</Documentation>
      @Input@
      <StringVectorProperty name="Array" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The array to smooth. It may have any number of components.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Kernel" command="SetKernel" number_of_elements="1"
          default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Gaussian"/>
          <Entry value="1" text="Box"/>
          <Entry value="2" text="Median"/>
          <Entry value="3" text="Custom"/>
        </EnumerationDomain>
        <Documentation>How the samples in the window are combined.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Sigma" command="SetSigma" number_of_elements="3"
          default_values="1 1 1">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Kernel" value="0"/>
        </Hints>
        <Documentation>The standard deviation along each grid axis, in samples; at most 8.12. The window reaches int(4 sigma + 0.5) samples.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Radius" command="SetRadius" number_of_elements="3"
          default_values="1 1 1">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Kernel" value="0" inverse="1"/>
        </Hints>
        <Documentation>How far the window reaches along each grid axis: at most 32 for Box, and 5 for Median and Custom.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="PreserveSlopes" command="SetPreserveSlopes" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Kernel" values="0 1"/>
        </Hints>
        <Documentation>Fits a linear function to the window in place of a mean, so that a slope lasts up to every wall.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Weights" command="AddWeight" clean_command="ClearWeights"
          repeat_command="1" number_of_elements_per_command="1" number_of_elements="0">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Kernel" value="3"/>
        </Hints>
        <Documentation>One for each sample of the window, x fastest.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="ResultArrayName" command="SetResultArrayName" number_of_elements="1"
          default_values="Smoothed">
        <Documentation>The name of the result.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeResidual" command="SetComputeResidual" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Also adds the input minus the result.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="ResidualArrayName" command="SetResidualArrayName" number_of_elements="1"
          default_values="Residual" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeResidual" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <PropertyGroup label="Smoothing">
        <Property name="Array"/>
        <Property name="Kernel"/>
        <Property name="Sigma"/>
        <Property name="Radius"/>
        <Property name="PreserveSlopes"/>
        <Property name="Weights"/>
      </PropertyGroup>
      <PropertyGroup label="Results">
        <Property name="ResultArrayName"/>
        <Property name="ComputeResidual"/>
        <Property name="ResidualArrayName"/>
      </PropertyGroup>
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/Smooth"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
