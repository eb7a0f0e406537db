#!/bin/bash
# The packages hold what they should, only the window needs Qt, and what is unpacked runs.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
need dpkg-shlibdeps file
need_window
[[ -f /etc/debian_version ]] || exit 77

cpack --config "${WEIR_BUILD_DIR:?}/CPackConfig.cmake" -B . -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd
expect "$(dpkg-deb --field weir_*.deb Depends)" 'weir-cli (= *libqt6widgets6*'
expect "$(dpkg-deb --field weir-cli_*.deb Depends)" '*libtbb*'
expect "$(dpkg-deb --field weir-cli_*.deb Depends Recommends | grep -ciE 'qt|qcustomplot')" 0
expect "$(dpkg-deb --contents weir-cli_*.deb)" '*/usr/share/zsh/vendor-completions/_weir*'

for package in ./*.deb; do
    dpkg-deb --extract "$package" root
done
root/usr/bin/weirc m.tflite --quiet --verify
root/usr/bin/weir m.tflite --screenshot window.png
expect "$(file window.png)" '*PNG image*'

tar -xf weir-*.tar.gz
expect "$(cd weir-*/ && find . -type f | sort)" "$(cd "$WEIR_PREFIX" && find . -type f | sort)"
"$(echo weir-*/bin/weirc)" verify output/m_vela.tflite --model m.tflite
