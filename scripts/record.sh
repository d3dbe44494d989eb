#!/usr/bin/env bash
# Tells by content whether a result is still that of its inputs. Make goes by age, so it misses an
# input that `mv`, `cp -a` or `tar` replaced with an older one.
#
#   record.sh finish RESULT [SOURCE]  move RESULT.new and its rules, RESULT.d.new, into place; then
#                                     write RESULT.sums, the checksums of it and all that was read
#   record.sh current RESULT...       print those whose checksums all still hold
set -euo pipefail
export LC_ALL=C

finish() {
    local result=$1 source=${2:-} line files=("$@")
    mv -- "$result.d.new" "$result.d"
    mv -- "$result.new" "$result"
    # Compilers and the linker end their rules with a line "FILE:" for each file that they read.
    while IFS= read -r line; do
        [[ $line == *: ]] || continue
        line=${line//'\ '/ } line=${line//'\#'/#} line=${line//'$$'/$}
        files+=("${line%:}")
    done <"$result.d"
    # A result that read an unknown file, or one that is gone, gets no record and is made each time.
    if { [[ -z $source ]] || ! grep -qF .incbin -- "$source"; } &&
        cksum -- "${files[@]}" >"$result.sums.new" 2>/dev/null; then
        exec mv -- "$result.sums.new" "$result.sums"
    fi
    rm -f -- "$result.sums" "$result.sums.new"
}

current() {
    local result records=()
    for result; do
        if [[ -s $result.sums ]]; then records+=("$result.sums"); fi
    done
    ((${#records[@]})) || return 0
    # The last grep lists the records that have no line but those which hold now.
    { cut -d ' ' -f 3- -- "${records[@]}" | sort -u | xargs -d '\n' cksum -- 2>/dev/null || true; } |
        { grep -LvxFf - -- "${records[@]}" || true; } | sed 's/\.sums$//'
}

case ${1:-} in
finish | current) "$@" ;;
*) echo "record.sh: unknown command '${1:-}'" >&2 && exit 1 ;;
esac
