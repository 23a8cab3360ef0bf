# shellcheck shell=bash
# bash completion for pmc. Verbs, options and events come from the command itself.

_pmc_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" "${@:2}" -- "$word")
}

_pmc_options() {
    local verbs=("$verb")
    [[ $verb = gate || $verb = history || $verb = record ]] && verbs+=(run)
    for verb in "${verbs[@]}"; do
        "$command" "$verb" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p'
    done
    echo --help
}

# Completes the last event of a list.
_pmc_events() {
    local before=${word%"${word##*,}"}
    word=${word##*,}
    _pmc_words "$(COLUMNS=10000 "$command" list 2>/dev/null | sed -nE '2,$s/^([a-z][^ ]*)( .*|$)/\1/p')" -P "$before"
}

_pmc() {
    local command=$1 word=$2 previous=$3 verb=${COMP_WORDS[1]}

    COMPREPLY=()
    if [ "$COMP_CWORD" = 1 ]; then
        _pmc_words "--help --version $("$command" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')"
        return
    fi
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " = *" -- "* ]]; then
        [ "$previous" != -- ] || _pmc_words "" -c
        return
    fi
    case $verb:$previous in
    *:--pmu) _pmc_words "auto hardware sim" ;;
    *:--judge) _pmc_words "instructions speed" ;;
    *:-j | *:--jobs) _pmc_words "$(nproc)" ;;
    *:--by) _pmc_words "line function object data" ;;
    *:-e | *:--events | report:-s | report:--sort) _pmc_events ;;
    report:-f | report:--format) _pmc_words "table json csv markdown html pprof folded google" ;;
    diff:-f | diff:--format) _pmc_words "text markdown html csv json" ;;
    history:-f | history:--format) _pmc_words "text markdown html json" ;;
    *:-f | *:--format) _pmc_words "text markdown html junit json bencher" ;;
    *) [[ $word != -* ]] || _pmc_words "$(_pmc_options)" ;;
    esac
}

complete -o default -F _pmc pmc
