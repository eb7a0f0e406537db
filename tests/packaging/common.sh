# shellcheck shell=bash
# Leaves a test in an empty folder, with a model as m.tflite and the installed programs on the path.
set -euo pipefail
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=${WEIR_PREFIX:?}/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$source_dir/tests/data/nets/reshape_bypass/model.tflite" m.tflite

need() {
    for tool in "$@"; do
        if ! command -v "$tool" >/dev/null; then
            echo "$tool is missing; packaging/install-packages test installs it"
            exit 77
        fi
    done
}

need_window() {
    [[ -x $WEIR_PREFIX/bin/weir ]] || exit 77
}

# expect ACTUAL PATTERN
expect() {
    # shellcheck disable=SC2053
    if [[ $1 != $2 ]]; then
        printf 'FAILED at line %s: expected\n%s\nbut found\n%s\n' "${BASH_LINENO[0]}" "$2" "$1" >&2
        exit 1
    fi
}
