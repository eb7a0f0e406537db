#!/bin/bash
# Types lines into interactive shells, presses Tab, and reads back what the lines became.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
need zsh
[[ -f /usr/share/bash-completion/bash_completion ]] || exit 77
mkdir results
touch board.ini board.txt

cat >bash-setup <<END
XDG_DATA_DIRS='$WEIR_PREFIX/share'
source /usr/share/bash-completion/bash_completion
bind -x '"\C-t": echo "<<\$READLINE_LINE>>"; READLINE_LINE='
END
cat >zsh-setup <<END
fpath=('$WEIR_PREFIX'/share/zsh/* \$fpath)
autoload -U compinit && compinit -u -D
show() { zle -I; echo "<<\$BUFFER>>"; BUFFER=; }
zle -N show && bindkey -e && bindkey '^T' show
END
cat >type.zsh <<'END'
zmodload zsh/zpty
TERM=vt100 zpty shell ${=2}
zpty -w shell "source ./$1-setup; echo \$((6 * 7))ready"
zpty -r shell answer '*42ready*'
for line in $@[3,-1]; do
    zpty -wn shell "$line"$'\t\C-t'
    zpty -r shell answer '*<<*>>*'
    print -r -- ${${${answer##*<<}%%>>*}%[ /]}
done
zpty -d shell
END

cases=(
    'weirc ins' 'weirc inspect'
    'weirc m' 'weirc m.tflite'
    'weirc m.tflite --arena' 'weirc m.tflite --arena-cache-size'
    'weirc sweep --time' 'weirc sweep --time-budget'
    'weirc --verbose-perf' 'weirc --verbose-performance'
    'weirc --optimise S' 'weirc --optimise Size'
    'weirc --accel=ethos-u55-1' 'weirc --accel=ethos-u55-128'
    'weirc --memory-mode Sh' 'weirc --memory-mode Shared_Sram'
    'weirc --ignore-ops MEAN,SOFT' 'weirc --ignore-ops MEAN,SOFTMAX'
    'weirc --config b' 'weirc --config board.ini'
    'weirc --output-dir r' 'weirc --output-dir results'
)
[[ ! -x $WEIR_PREFIX/bin/weir ]] || cases+=('weir --screens' 'weir --screenshot')
typed=()
wanted=()
for ((i = 0; i < ${#cases[@]}; i += 2)); do
    typed+=("${cases[i]}")
    wanted+=("${cases[i + 1]}")
done

export HOME=$PWD
expect "$(timeout 60 zsh -f type.zsh bash 'bash --norc -i' "${typed[@]}")" "$(printf '%s\n' "${wanted[@]}")"
expect "$(timeout 60 zsh -f type.zsh zsh 'zsh -f -i' "${typed[@]}")" "$(printf '%s\n' "${wanted[@]}")"
