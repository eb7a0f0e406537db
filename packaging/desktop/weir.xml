<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-weir-project">
    <comment>Weir project</comment>
    <sub-class-of type="application/json"/>
    <icon name="weir"/>
    <glob pattern="*.weir"/>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TensorFlow Lite model</comment>
    <magic>
      <match type="string" offset="4" value="TFL3"/>
    </magic>
    <glob pattern="*.tflite"/>
  </mime-type>
  <mime-type type="application/x-tosa">
    <comment>TOSA graph</comment>
    <magic>
      <match type="string" offset="4" value="TOSA"/>
    </magic>
    <glob pattern="*.tosa"/>
  </mime-type>
  <mime-type type="application/x-executorch-program">
    <comment>ExecuTorch program</comment>
    <magic>
      <match type="string" offset="4" value="ET12"/>
    </magic>
    <glob pattern="*.pte"/>
  </mime-type>
</mime-info>
