<?xml version="1.0"?>
<pqevents>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/Eddyline" command="activate" arguments="EddylineVortex"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel/Order/ComboBox" command="activated" arguments="4"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_File"/>
  <pqevent object="pqClientMainWindow/menubar/menu_File" command="activate" arguments="actionFileSaveData"/>
  <pqevent object="pqClientMainWindow/FileSaveDialog" command="filesSelected" arguments="@RESULT@"/>
  <pqevent object="pqClientMainWindow/WriterSettingsDialog/scrollArea/qt_scrollarea_viewport/Container/ProxyWidget/DataMode/ComboBox" command="activated" arguments="Binary"/>
  <pqevent object="pqClientMainWindow/WriterSettingsDialog/widget/OKButton" command="activate" arguments=""/>
</pqevents>
