<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SourceProxy name="EddylineReader" class="vtkEddylineReader" label="Eddyline Reader">
      <Documentation short_help="Reads .vti, .vtr, .npy and raw files with every core.">Reads large images and rectilinear grids with every core, into memory that the GPU takes directly. A file that is no .vti, .vtr or .npy is read as raw values, with x fastest. Each rank reads only its piece.</Documentation>
      <StringVectorProperty name="FileNames" command="AddFileName" clean_command="ClearFileNames"
          repeat_command="1" number_of_elements_per_command="1" number_of_elements="0">
        <FileListDomain name="files"/>
        <Hints><AcceptAnyFile/></Hints>
        <Documentation>One file, or a time series. The times are 0, 1 and so on, unless XML files carry a TimeValue.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
        <Documentation>The times of the steps.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="PointArrayInfo" command="GetPointDataArraySelection" information_only="1"
          number_of_elements_per_command="2" si_class="vtkSIDataArraySelectionProperty"/>
      <StringVectorProperty name="PointArrayStatus" command="GetPointDataArraySelection"
          information_property="PointArrayInfo" repeat_command="1" number_of_elements_per_command="2"
          number_of_elements="0" element_types="2 0" si_class="vtkSIDataArraySelectionProperty">
        <ArraySelectionDomain name="array_list">
          <RequiredProperties><Property name="PointArrayInfo" function="ArrayList"/></RequiredProperties>
        </ArraySelectionDomain>
        <Documentation>The point arrays to read.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="CellArrayInfo" command="GetCellDataArraySelection" information_only="1"
          number_of_elements_per_command="2" si_class="vtkSIDataArraySelectionProperty"/>
      <StringVectorProperty name="CellArrayStatus" command="GetCellDataArraySelection"
          information_property="CellArrayInfo" repeat_command="1" number_of_elements_per_command="2"
          number_of_elements="0" element_types="2 0" si_class="vtkSIDataArraySelectionProperty">
        <ArraySelectionDomain name="array_list">
          <RequiredProperties><Property name="CellArrayInfo" function="ArrayList"/></RequiredProperties>
        </ArraySelectionDomain>
        <Documentation>The cell arrays to read.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Prefetch" command="SetPrefetch" number_of_elements="1" default_values="1" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Reads the next step while this one is worked on, which takes its memory too.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Stack" command="SetStack" number_of_elements="1" default_values="0">
        <Documentation>With n, each n files in turn are the components of one array, as ux, uy and uz are.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="ArrayName" command="SetArrayName" number_of_elements="1" default_values="">
        <Documentation>If it is empty, velocity for 2 or 3 components, and else values.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="Origin" command="SetOrigin" number_of_elements="3" default_values="0 0 0">
        <Documentation>The position of the first point.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Spacing" command="SetSpacing" number_of_elements="3" default_values="1 1 1">
        <Documentation>The distance between points along x, y and z.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="Axes" command="SetAxes" number_of_elements="1" default_values="">
        <Documentation>For .npy files: x, y, z or c for each dimension, where c is the components. If it is empty, zyx, or zyxc for four.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Dimensions" command="SetDimensions" number_of_elements="3" default_values="0 0 0">
        <Documentation>The number of points along x, y and z.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="DataType" command="SetDataType" number_of_elements="1" default_values="float64">
        <StringListDomain name="types">
          <String value="float64"/><String value="float32"/>
          <String value="int8"/><String value="int16"/><String value="int32"/><String value="int64"/>
          <String value="uint8"/><String value="uint16"/><String value="uint32"/><String value="uint64"/>
        </StringListDomain>
        <Documentation>The type of the values.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Components" command="SetComponents" number_of_elements="1" default_values="1">
        <Documentation>The values of each point, which lie side by side.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BigEndian" command="SetBigEndian" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Whether the highest byte of each value comes first.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="HeaderBytes" command="SetHeaderBytes" number_of_elements="1" default_values="0">
        <Documentation>The bytes before the first value.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="NumPy and Raw Files">
        <Property name="Stack"/>
        <Property name="ArrayName"/>
        <Property name="Origin"/>
        <Property name="Spacing"/>
        <Property name="Axes"/>
      </PropertyGroup>
      <PropertyGroup label="Raw Files">
        <Property name="Dimensions"/>
        <Property name="DataType"/>
        <Property name="Components"/>
        <Property name="BigEndian"/>
        <Property name="HeaderBytes"/>
      </PropertyGroup>
      <Hints><ShowInMenu category="Eddyline"/></Hints>
    </SourceProxy>
    <!-- ParaView leaves a proxy that opens files out of the menu, so this is a second one. Claiming
         .vti or .vtr would change what OpenDataFile gives to existing scripts. -->
    <SourceProxy name="EddylineNpyReader" class="vtkEddylineReader" label="Eddyline Npy Reader"
        base_proxygroup="sources" base_proxyname="EddylineReader">
      <Documentation short_help="Opens .npy files.">Eddyline Reader, as File, Open uses it for .npy files.</Documentation>
      <Hints><ReaderFactory extensions="npy" file_description="NumPy arrays (Eddyline)"/></Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
