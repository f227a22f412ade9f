<DoubleVectorProperty name="OmegaEpsilon" command="SetOmegaEpsilon" number_of_elements="1"
    default_values="0.001" panel_visibility="advanced">
  <Documentation>For Omega: the share of the largest b - a of the input that is added to the divisor.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="GammaRadius" command="SetGammaRadius" number_of_elements="1"
    default_values="3" panel_visibility="advanced">
  <IntRangeDomain name="range" min="1" max="32"/>
  <Documentation>For Gamma1 and Gamma2: how many samples the window reaches along each axis.</Documentation>
</IntVectorProperty>
