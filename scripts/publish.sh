#!/usr/bin/env bash
# publish.sh OBJCOPY ELF OUT: puts an image at OUT, and its raw bytes in a .bin beside it.
# With an empty OBJCOPY there is no .bin.
# Each file is replaced whole, and keeps its permissions.
set -euo pipefail
objcopy=$1 elf=$2 out=$3
draft=
trap 'rm -f -- "$draft"' EXIT

# replace FILE COMMAND...: the command writes the file that is added as its last argument.
replace() {
    local file
    if [[ -e $1 && ! -f $1 ]]; then # A pipe or a device must stay one.
        "${@:2}" "$1"
        return
    fi
    file=$(realpath -m -- "$1")
    draft=${file%/*}/.tilecore-$$
    "${@:2}" "$draft"
    if [[ -e $file ]]; then chmod --reference="$file" -- "$draft"; fi
    mv -f -- "$draft" "$file"
}

if [[ -d $out ]]; then
    echo "OUT '$out' is a folder; name a file" >&2
    exit 1
fi
mkdir -p -- "$(dirname -- "$out")"
[[ $out -ef $elf ]] || replace "$out" cp -- "$elf"
[[ -z $objcopy ]] || replace "${out%.elf}.bin" "$objcopy" -O binary -- "$elf"
