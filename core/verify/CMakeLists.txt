weir_layer(verify/data USES model formats/npz)
weir_layer(verify/common USES program)
weir_layer(verify/dataflow USES model program verify/common)
weir_layer(verify/runtime USES model reference verify/data verify/common)
weir_layer(verify/compare USES model reference formats verify/data verify/runtime)
weir_layer(verify/rules USES program npu verify/common)
weir_layer(verify/compute USES reference program verify/common)
weir_layer(verify/u55 USES settings program npu npu/u55 verify/common verify/rules verify/compute)
weir_layer(verify/u85 USES settings program npu npu/u85 verify/common verify/rules verify/compute)
weir_layer(verify USES model program formats npu
    verify/data verify/common verify/dataflow verify/runtime verify/compare verify/u55 verify/u85)
weir_core_library()
weir_vectorise(AVX2 common/tracked_memory.cpp compute/products.cpp compute/stream_simulator.cpp u55/output_stage.cpp
    u85/output_stage.cpp)
