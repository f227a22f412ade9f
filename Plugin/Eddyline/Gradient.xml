<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineGradient" class="vtkEddylineGradient" label="Eddyline Gradient">
      <Documentation short_help="Gradient and Laplacian of an array on structured grids.">Differentiates a point or cell array on the GPU. Stencils read across patches, ranks and periodic faces, and never from masked, hidden or NaN samples. A derivative is that of the polynomial through the valid samples beside one, at their true coordinates; at order 2 on a uniform grid, (f[i+1] - f[i-1]) / (2 h). Component 3c + d of the gradient J is d(u_c)/d(x_d). The divergence is tr J, and Q is -tr(JJ) / 2.</Documentation>
      @Input@
      <StringVectorProperty name="ScalarArray" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="arrays">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The array to differentiate. It may have any number of components.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeGradient" command="SetComputeGradient" number_of_elements="1"
          default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Adds the gradient, whose component 3c + d is the derivative of component c along world axis d.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="ResultArrayName" command="SetResultArrayName" number_of_elements="1"
          default_values="Gradient" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeGradient" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeDivergence" command="SetComputeDivergence" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Adds the divergence of a vector.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="DivergenceArrayName" command="SetDivergenceArrayName" number_of_elements="1"
          default_values="Divergence" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeDivergence" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeVorticity" command="SetComputeVorticity" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Adds the curl of a vector.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="VorticityArrayName" command="SetVorticityArrayName" number_of_elements="1"
          default_values="Vorticity" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeVorticity" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeQCriterion" command="SetComputeQCriterion" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Adds Q = -tr(JJ) / 2 of a vector, which is positive in vortices.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="QCriterionArrayName" command="SetQCriterionArrayName" number_of_elements="1"
          default_values="Q Criterion" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeQCriterion" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeMagnitude" command="SetComputeMagnitude" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Adds the Frobenius norm of the gradient.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="MagnitudeArrayName" command="SetMagnitudeArrayName" number_of_elements="1"
          default_values="Gradient Magnitude" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeMagnitude" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeLaplacian" command="SetComputeLaplacian" number_of_elements="1"
          default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Adds the Laplacian of each component; the axes must be at right angles.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="LaplacianArrayName" command="SetLaplacianArrayName" number_of_elements="1"
          default_values="Laplacian" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ComputeLaplacian" value="1"/>
        </Hints>
        <Documentation>The name of that array.</Documentation>
      </StringVectorProperty>
      <PropertyGroup label="Array">
        <Property name="ScalarArray"/>
      </PropertyGroup>
      <PropertyGroup label="Results">
        <Property name="ComputeGradient"/>
        <Property name="ResultArrayName"/>
        <Property name="ComputeDivergence"/>
        <Property name="DivergenceArrayName"/>
        <Property name="ComputeVorticity"/>
        <Property name="VorticityArrayName"/>
        <Property name="ComputeQCriterion"/>
        <Property name="QCriterionArrayName"/>
        <Property name="ComputeMagnitude"/>
        <Property name="MagnitudeArrayName"/>
        <Property name="ComputeLaplacian"/>
        <Property name="LaplacianArrayName"/>
      </PropertyGroup>
      @Accuracy@
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/Gradient"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
