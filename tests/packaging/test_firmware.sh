#!/bin/bash
# weir_add_model() compiles a project in a firmware build, and again when any file that it reads changes.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# Without Clang, the same is tried with the build machine's compiler.
toolchain=()
if command -v clang || command -v clang-19; then
    toolchain=(--toolchain "$source_dir/docs/examples/firmware/cortex-m55.cmake")
fi
mkdir 'my models'
mv m.tflite 'my models'
cd 'my models'
printf '[System_Config.Board]\ninherit=System_Config.Ethos_U55_Deep_Embedded\n' >board.ini
weirc m.tflite --quiet --config board.ini --optimise Size --save-project p.weir
cd ..

cmake -S "$source_dir/docs/examples/firmware" -B build -G Ninja "${toolchain[@]}" -DCMAKE_PREFIX_PATH="$WEIR_PREFIX" \
    -DMODEL="$PWD/my models/p.weir"
cmake --build build
expect "$(nm build/libnetwork.a)" '* R network_model*'
weirc 'my models/p.weir' --quiet --accelerator-config ethos-u55-128 -o by-hand.tflite
cmp by-hand.tflite build/weir/network/network_vela.tflite
expect "$(cmake --build build)" '*no work to do*'

sed -i s/Deep/Shallow/ 'my models/board.ini'
expect "$(cmake --build build 2>&1)" '*weirc: error:*Shallow*'
sed -i s/Shallow/Deep/ 'my models/board.ini'
cmake --build build
cp "$source_dir/tests/data/nets/multi_io/model.tflite" 'my models/m.tflite'
cmake --build build
expect "$(grep INPUT_COUNT build/weir/network/network_model.h)" '* 3'
