<StringVectorProperty name="Quantities" command="SetQuantityStatus" clean_command="ClearQuantities"
    repeat_command="1" number_of_elements_per_command="2" number_of_elements="@StatusCount@" element_types="2 0"
    default_values="@Statuses@" default_values_delimiter=";" panel_widget="eddyline_list">
  <ArraySelectionDomain name="quantities">@QuantityNames@</ArraySelectionDomain>
  <Hints><NoDefault/><WidgetHeight number_of_rows="@StatusCount@"/></Hints>
  <Documentation>The arrays to add to the output. Vortices have positive Q Criterion, Delta Criterion and Swirling Strength, and negative Lambda2 and Okubo-Weiss.</Documentation>
</StringVectorProperty>
