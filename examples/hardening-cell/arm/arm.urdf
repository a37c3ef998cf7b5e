<?xml version="1.0"?>
<!-- A six-axis arm with tongs, made for this example. With every joint at 0, the upper arm
     stands upright and the forearm points along X. -->
<robot name="foundry_arm">
  <material name="paint"><color rgba="0.80 0.82 0.84 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.19 1"/></material>
  <material name="steel"><color rgba="0.42 0.42 0.44 1"/></material>

  <link name="base">
    <visual><geometry><mesh filename="base.stl"/></geometry><material name="dark"/></visual>
  </link>
  <link name="turret">
    <visual><geometry><mesh filename="turret.stl"/></geometry><material name="paint"/></visual>
    <visual><geometry><mesh filename="turret_fittings.stl"/></geometry><material name="dark"/></visual>
  </link>
  <link name="upper_arm">
    <visual><geometry><mesh filename="upper_arm.stl"/></geometry><material name="paint"/></visual>
    <visual><geometry><mesh filename="upper_arm_fittings.stl"/></geometry><material name="dark"/></visual>
  </link>
  <link name="elbow">
    <visual><geometry><mesh filename="elbow.stl"/></geometry><material name="paint"/></visual>
    <visual><geometry><mesh filename="elbow_fittings.stl"/></geometry><material name="dark"/></visual>
  </link>
  <link name="forearm">
    <visual><geometry><mesh filename="forearm.stl"/></geometry><material name="paint"/></visual>
  </link>
  <link name="wrist">
    <visual><geometry><mesh filename="wrist.stl"/></geometry><material name="dark"/></visual>
  </link>
  <link name="flange">
    <visual><geometry><mesh filename="tongs.stl"/></geometry><material name="steel"/></visual>
  </link>
  <link name="left_jaw">
    <visual><geometry><mesh filename="jaw.stl"/></geometry><material name="steel"/></visual>
  </link>
  <link name="right_jaw">
    <visual><geometry><mesh filename="jaw.stl"/></geometry><material name="steel"/></visual>
  </link>

  <joint name="J1" type="revolute">
    <parent link="base"/><child link="turret"/>
    <origin xyz="0 0 0.25"/><axis xyz="0 0 1"/>
    <limit lower="-3.2" upper="3.2" velocity="3.0" effort="3000"/>
  </joint>
  <joint name="J2" type="revolute">
    <parent link="turret"/><child link="upper_arm"/>
    <origin xyz="0.15 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-1.3" upper="1.7" velocity="2.6" effort="3000"/>
  </joint>
  <joint name="J3" type="revolute">
    <parent link="upper_arm"/><child link="elbow"/>
    <origin xyz="0 0 0.7"/><axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.3" velocity="3.0" effort="1500"/>
  </joint>
  <joint name="J4" type="revolute">
    <parent link="elbow"/><child link="forearm"/>
    <origin xyz="0.2 0 0.12"/><axis xyz="1 0 0"/>
    <limit lower="-3.2" upper="3.2" velocity="4.4" effort="300"/>
  </joint>
  <joint name="J5" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0.55 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" velocity="4.4" effort="300"/>
  </joint>
  <joint name="J6" type="revolute">
    <parent link="wrist"/><child link="flange"/>
    <origin xyz="0.1 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-6.3" upper="6.3" velocity="6.0" effort="150"/>
  </joint>
  <joint name="jaws" type="prismatic">
    <parent link="flange"/><child link="left_jaw"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.036" velocity="0.15" effort="800"/>
  </joint>
  <joint name="right_jaw" type="prismatic">
    <parent link="flange"/><child link="right_jaw"/>
    <origin xyz="0 0 0" rpy="3.141592653589793 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.036" velocity="0.15" effort="800"/>
    <mimic joint="jaws"/>
  </joint>
</robot>
