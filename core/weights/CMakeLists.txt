weir_layer(weights USES program)
weir_core_library()
# At -O2, GCC vectorises only loops whose length it knows.
target_compile_options(weir_weights PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
