set(below model settings program weights npu graph allocate)
weir_layer(schedule HEADERS USES ${below})
weir_layer(schedule/prepare USES ${below} schedule)
weir_layer(schedule/variants USES ${below} schedule)
weir_layer(schedule/loads USES ${below} schedule schedule/variants)
weir_layer(schedule/search USES ${below} schedule schedule/prepare schedule/variants schedule/loads)
weir_layer(schedule USES ${below} schedule/variants schedule/search)
weir_core_library()

# The search spends its time in small functions of other folders, which are inlined only if all are one unit.
set_target_properties(weir_schedule PROPERTIES UNITY_BUILD_MODE BATCH)
