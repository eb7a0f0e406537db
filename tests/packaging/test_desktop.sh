#!/bin/bash
# The desktop entry, MIME types and AppStream data pass their validators, and name what is installed.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
need desktop-file-validate appstreamcli update-mime-database
need_window
share=$WEIR_PREFIX/share

expect "$(desktop-file-validate "$share/applications/weir.desktop" 2>&1)" ''
test -f "$share/icons/hicolor/scalable/apps/$(sed -n 's/^Icon=//p' "$share/applications/weir.desktop").svg"

appstreamcli validate --no-net "$share"/metainfo/*.xml

cp -r "$share/mime" .
expect "$(XDG_DATA_HOME=$PWD update-mime-database mime 2>&1)" ''
for extension in weir tflite tosa pte; do
    type=$(sed -n "s/:\*\.$extension\$//p" mime/globs)
    expect "$(grep ^MimeType= "$share/applications/weir.desktop")" "*[=;]$type;*"
done
