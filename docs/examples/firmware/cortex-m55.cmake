# A toolchain file for a bare Cortex-M55, with Clang.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
find_program(CMAKE_C_COMPILER NAMES clang clang-19 REQUIRED)
set(CMAKE_C_COMPILER_TARGET thumbv8.1m.main-none-eabi)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m55 -ffreestanding")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
