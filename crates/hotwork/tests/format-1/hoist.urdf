<robot name="hoist">
  <link name="base"/>
  <link name="flange"><visual><geometry><box size="0.02 0.02 0.004"/></geometry></visual></link>
  <joint name="drop" type="prismatic">
    <parent link="base"/><child link="flange"/><axis xyz="0 0 -1"/>
    <limit lower="0" upper="1" velocity="1" effort="100"/>
  </joint>
</robot>
