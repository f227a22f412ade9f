<InputProperty name="Input" command="SetInputConnection">
  <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
  <DataTypeDomain name="input_type">
    <DataType value="vtkImageData"/>
    <DataType value="vtkRectilinearGrid"/>
    <DataType value="vtkStructuredGrid"/>
    <DataType value="vtkCompositeDataSet"/>
  </DataTypeDomain>
  <InputArrayDomain name="arrays" attribute_type="any-except-field"/>
  <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="@ScalarIsOptional@"/>
  <Documentation>An image, a rectilinear or curvilinear grid, or a multiblock, partitioned or AMR tree of them.</Documentation>
</InputProperty>
