# shellcheck shell=bash
# Builds and runs the workloads with irrelevant changes. It is sourced with the build folder as its
# argument, and goes into a temporary folder.
source "$(dirname "${BASH_SOURCE[0]}")/figures.sh"
here=$(realpath "$(dirname "$0")")
pmc=$(realpath "$1/bin/pmc")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
RANDOM=1

compile() {
    cc -O2 -g -I"$here/../../include" -c "$here/$1.c" -o "$2" "${@:3}"
}

# Links the given objects in a random order, into a random path, and prints that.
link_somewhere() {
    local objects=("$@") folder i j
    for ((i = ${#objects[@]} - 1; i > 0; i--)); do
        j=$((RANDOM % (i + 1)))
        read -r "objects[i]" "objects[j]" <<<"${objects[j]} ${objects[i]}"
    done
    printf -v folder '%s/run/%0*d' "$work" $((1 + RANDOM % 120)) 0
    rm -rf "$work/run" && mkdir -p "$folder"
    program=$folder/program$RANDOM
    cc "${objects[@]}" -lz -o "$program"
}

# gate_somehow HEAP_SEED OPTION...: with a random environment.
gate_somehow() {
    local variables=("HEAP_SEED=$1") i
    for ((i = RANDOM % 40; i > 0; i--)); do
        variables+=("V$i=$(printf '%0*d' $((RANDOM % 500)) 0)")
    done
    env -C "${program%/*}" "${variables[@]}" "$pmc" gate -f markdown "${@:2}" -- "$program" \
        2>/dev/null </dev/null | all_figures
}

for name in main zlib hash sort lines; do
    compile $name $name.o
done
link_somewhere main.o zlib.o hash.o sort.o lines.o
