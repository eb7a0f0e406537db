# Bash completion for weir and weirc. The programs say what fits: see app/options/usage.h.
_weir()
{
    local cur prev words cword split kind extensions word
    _init_completion -s -n : || return

    local before=("${words[@]:1:cword-1}")
    if [[ $split == true ]]; then
        before+=("$prev")
    fi
    {
        read -r kind extensions
        while IFS=$'\t' read -r word _; do
            COMPREPLY+=("$word")
        done
    } < <("${words[0]/#\~/$HOME}" __complete "${before[@]}" "$cur" 2>/dev/null)

    case $kind in
    files) _filedir "$extensions" ;;
    folders) _filedir -d ;;
    esac
}
complete -F _weir weir weirc
