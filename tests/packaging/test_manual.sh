#!/bin/bash
# Every command has a valid manual page, and both that and the docs have each option of its help.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
need mandoc

commands=(weirc)
mapfile -t -O 1 commands < <(weirc --help | grep -oE '^  weirc [a-z-]+ [A-Z]' | cut -d' ' -f3,4)
expect "${#commands[@]}" '[6-9]'
[[ ! -x $WEIR_PREFIX/bin/weir ]] || commands+=(weir)

for command in "${commands[@]}"; do
    page=$WEIR_PREFIX/share/man/man1/${command/ /-}.1
    # The pages have no date, so that builds can be reproduced.
    expect "$(mandoc -T lint -W warning "$page" | grep -v 'missing date')" ''
    mandoc -T ascii "$page" | sed 's/.\x08//g' >page.txt
    $command --help | grep -oE -- '^  (-.,)?--[a-z-]+' | grep -oE -- '--[a-z-]+' >options.txt
    while read -r option; do
        grep -qE -- "^ +(-., )?$option( |\$)" page.txt || expect "$option" "in $page"
        grep -qE -- "$option([^a-z-]|\$)" "$WEIR_PREFIX/share/doc/weir/docs/command-line.md" ||
            expect "$option" 'in docs/command-line.md'
    done <options.txt
done
