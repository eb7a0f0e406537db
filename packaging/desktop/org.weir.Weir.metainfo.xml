<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.weir.Weir</id>
  <name>Weir</name>
  <summary>See and tune how a model runs on an Arm Ethos-U</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <developer_name>The Weir contributors</developer_name>
  <description>
    <p>
      Weir compiles quantised TensorFlow Lite models for the Ethos-U55, U65 and U85 NPUs, and shows the schedule: what runs
      where, what fills the SRAM, and what each kilobyte buys in time.
    </p>
    <p>Drag the SRAM limit, watch the cascades change, check the result in a bit-exact simulator, and export it.</p>
  </description>
  <launchable type="desktop-id">weir.desktop</launchable>
  <provides>
    <binary>weir</binary>
    <mediatype>application/x-weir-project</mediatype>
    <mediatype>application/x-tflite</mediatype>
    <mediatype>application/x-tosa</mediatype>
    <mediatype>application/x-executorch-program</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
