<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/vnd.las">
    <comment>LAS point cloud</comment>
    <glob pattern="*.las"/>
    <magic><match type="string" offset="0" value="LASF"/></magic>
  </mime-type>
  <mime-type type="application/vnd.laszip">
    <comment>LAZ point cloud</comment>
    <glob pattern="*.laz"/>
  </mime-type>
  <mime-type type="model/e57">
    <comment>E57 point cloud</comment>
    <glob pattern="*.e57"/>
    <magic><match type="string" offset="0" value="ASTM-E57"/></magic>
  </mime-type>
  <mime-type type="application/x-leica-ptx">
    <comment>Leica PTX point cloud</comment>
    <!-- NVIDIA's assembly has the same ending, so any type for that should win. -->
    <glob pattern="*.ptx" weight="40"/>
  </mime-type>
  <mime-type type="application/x-ply">
    <comment>PLY point cloud or mesh</comment>
    <glob pattern="*.ply"/>
  </mime-type>
  <mime-type type="application/x-pcd">
    <comment>PCD point cloud</comment>
    <glob pattern="*.pcd"/>
    <magic><match type="string" offset="0" value="# .PCD"/></magic>
  </mime-type>
  <mime-type type="application/x-xyz-points">
    <comment>Point cloud as text</comment>
    <glob pattern="*.xyz"/>
    <glob pattern="*.xyzn"/>
    <glob pattern="*.xyzrgb"/>
    <glob pattern="*.pts"/>
  </mime-type>
</mime-info>
