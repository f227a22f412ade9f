<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EddylineContour" class="vtkEddylineContour" label="Eddyline Contour">
      <Documentation short_help="Isosurfaces of a scalar, closed across patches and AMR levels.">Extracts isosurfaces on the GPU. Cell data is contoured between the centres of the finest cells at each place, so surfaces have no cracks between patches or AMR levels. The inside is above the isovalue. A plane gives lines.</Documentation>
      @Input@
      <StringVectorProperty name="ContourBy" command="SetInputArrayToProcess"
          number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>The scalar, on points or cells.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="Isosurfaces" command="AddIsosurface" clean_command="ClearIsosurfaces"
          repeat_command="1" number_of_elements_per_command="1" number_of_elements="0">
        <ArrayRangeDomain name="scalar_range">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
            <Property name="ContourBy" function="ArraySelection"/>
          </RequiredProperties>
        </ArrayRangeDomain>
        <Documentation>The scalar's value on each surface.</Documentation>
      </DoubleVectorProperty>
      @Surface@
      <PropertyGroup label="Surface">
        <Property name="ContourBy"/>
        <Property name="Isosurfaces"/>
        <Property name="PassArrays"/>
        <Property name="ComputeNormals"/>
      </PropertyGroup>
      @Common@
      <Hints><ShowInMenu category="Eddyline" icon=":/Eddyline/Contour"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
