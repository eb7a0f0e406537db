#!/bin/bash
# Separate projects build against the installed library, and get the bytes that weirc writes.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

cmake -S "$source_dir/docs/examples/library" -B example -G Ninja -DCMAKE_PREFIX_PATH="$WEIR_PREFIX"
cmake --build example
expect "$(example/smallest m.tflite by-library.tflite)" '[1-9]* bytes of SRAM, about *'
weirc m.tflite --quiet --accelerator-config ethos-u55-128 --optimise Size -o by-weirc.tflite
cmp by-library.tflite by-weirc.tflite
expect "$(example/smallest absent.tflite out.tflite 2>&1)" 'absent.tflite: cannot read it*'
