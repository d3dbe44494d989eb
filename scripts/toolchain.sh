#!/usr/bin/env bash
# Finds a RISC-V GCC 14 with picolibc and QEMU 10, or unpacks Debian 13's into a cache.
#
#   toolchain.sh            print the make variables that name the tools
#   toolchain.sh linux      the same for BOARD=linux: a GCC 14 with glibc, and qemu-user
#   toolchain.sh unpack NAME ARCH PACKAGE...
#                           unpack Debian 13 packages into the cache once; print the folder
#   toolchain.sh linux-c++ GCC
#                           print the command of a G++ that goes with that GCC for Linux
#   toolchain.sh c++        print the folder of the C++ headers for bare metal
#   toolchain.sh require COMMAND:PACKAGE...
#                           install the host commands that are missing
#   toolchain.sh firmware opensbi64|opensbi32|u-boot
#                           print the path of that firmware for QEMU's virt machine
#
# CROSS_COMPILE, QEMU and QEMU_USER name tools to prefer; TILECORE_CACHE moves the cache.
set -euo pipefail
shopt -s inherit_errexit

cache=$(realpath -ms -- "${TILECORE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tilecore}")
packages=(gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-riscv opensbi u-boot-qemu)
picolibc=lib/picolibc/riscv64-unknown-elf
tools_folder=tools-1 # Count up when the package list or the patching changes.
linux_packages=(gcc-riscv64-linux-gnu libc6-dev-riscv64-cross qemu-user)
linux_folder=linux-tools-1 # Likewise.

say() { printf 'toolchain: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }

require() {
    local missing=() entry as_root=()
    for entry; do
        command -v "${entry%%:*}" >/dev/null || missing+=("${entry#*:}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo -n)
    say "installing ${missing[*]}"
    { "${as_root[@]}" apt-get update -qq || true; } >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2 ||
        die "could not install what is missing; run: sudo apt-get install ${missing[*]}"
}

# fill_once ROOT WHAT FINISH OPTION...: has mmdebstrap extract into ROOT, unless a finished copy is
# there. The stamp is written last, so that what an interrupted run leaves is thrown away.
fill_once() {
    local root=$1 what=$2 finish=$3 needed=(mmdebstrap:mmdebstrap)
    shift 3
    [[ -e $root/.complete ]] && return
    mkdir -p "$cache"
    exec 9>"$root.lock"
    flock 9
    [[ -e $root/.complete ]] && return
    [[ $finish == true ]] || needed+=(patchelf:patchelf)
    require "${needed[@]}"
    say "unpacking $what from Debian 13 into $root (once)"
    rm -rf "$root"
    mmdebstrap --mode=chrootless --variant=extract "$@" trixie "$root" >&2 ||
        die "the download failed; run the command again to start it afresh"
    "$finish" "$root"
    touch "$root/.complete"
}

# unpack ROOT FINISH ARCH PACKAGE...: with all that they depend on.
unpack() {
    fill_once "$1" "${*:4}" "$2" --architectures="$3" --include="$(IFS=,; echo "${*:4}")"
}

# Prints the folder of the C++ headers. Their package depends on a compiler, so it is taken alone.
find_cxx_headers() {
    local root=$cache/c++-headers-1 package=libstdc++-riscv64-unknown-elf-dev
    # shellcheck disable=SC2016 # The hook's shell expands these.
    fill_once "$root" "$package" true --quiet --extract-hook='cd "$1" &&
        APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq download '$package' && dpkg-deb -x ./*.deb .'
    echo "$root"/usr/include/newlib/c++/*
}

# link_programs ROOT TARGET EMULATORS FOLDER...: gathers the commands, which run others from those
# folders. Debian 13's programs need its glibc, so they are pointed at the unpacked one.
link_programs() {
    local root=$1 programs loader program
    mapfile -t programs < <(find "$root/usr/bin" -name "$2-*" -o -name "$3")
    loader=$(find "$root/usr/lib" -maxdepth 2 -type f -name 'ld-linux-*.so.*' -print -quit)
    say "patching the programs to run from the cache"
    find "${programs[@]}" "${@:4}" -type f -perm -u+x -print0 |
        while IFS= read -rd '' program; do
            patchelf --print-interpreter "$program" &>/dev/null || continue
            patchelf --set-interpreter "$loader" --force-rpath --set-rpath "${loader%/*}" "$program"
        done
    mkdir "$root/bin.d"
    ln -s "${programs[@]}" "$root/bin.d"
}

link_tools() {
    link_programs "$1" riscv64-unknown-elf 'qemu-system-riscv*' \
        "$1"/usr/lib/{riscv64-unknown-elf/bin,gcc}
}

link_linux_tools() {
    # qemu-user holds an emulator for every architecture, which is most of its size.
    find "$1/usr/bin" -name 'qemu-*' ! -name qemu-riscv64 -delete
    link_programs "$1" riscv64-linux-gnu qemu-riscv64 "$1"/usr/{riscv64-linux-gnu/bin,libexec/gcc-cross}
}

# Each prints the folder of the commands.
unpack_tools() {
    require dpkg:dpkg
    unpack "$cache/$tools_folder" link_tools "$(dpkg --print-architecture)" "${packages[@]}"
    echo "$cache/$tools_folder/bin.d"
}

unpack_linux_tools() {
    require dpkg:dpkg
    unpack "$cache/$linux_folder" link_linux_tools "$(dpkg --print-architecture)" "${linux_packages[@]}"
    echo "$cache/$linux_folder/bin.d"
}

# The flags that give a compiler its picolibc. One that was unpacked away from /usr, as in the
# cache, has to be told where it lies.
picolibc_flags() {
    local usr
    usr=$(realpath -m -- "$(command -v -- "$1")") usr=${usr%/bin/*}
    if [[ $usr != /usr && -e $usr/$picolibc/picolibc.specs ]]; then
        echo "--specs=$usr/$picolibc/picolibc.specs --picolibc-prefix=$usr"
    else
        echo --specs=picolibc.specs
    fi
}

# The folder that holds picolibc's include and lib, as the compiler sees it.
picolibc_folder() {
    local flags
    read -ra flags <<<"$(picolibc_flags "$1")"
    echo '#include <picolibc.h>' | "$1" "${flags[@]}" -E -xc - 2>/dev/null |
        sed -n 's|^# 1 "\(.*\)/include/*picolibc.h".*|\1|p'
}

# Each of these prints why the tool does not suit, or nothing if it does.
version_fault() {
    local version
    version=$("$1" -dumpversion 2>/dev/null) || { echo "was not found"; return; }
    ((${version%%.*} >= 14)) || echo "is GCC $version, too old for RVV intrinsics (14 or newer is needed)"
}

gcc_fault() {
    local fault
    fault=$(version_fault "$1")
    [[ $fault || $(picolibc_folder "$1") ]] || fault="has no picolibc"
    echo "$fault"
}

linux_gcc_fault() {
    local fault
    fault=$(version_fault "$1")
    [[ $fault || $("$1" -dumpmachine) == riscv64*-linux* ]] || fault="does not build for riscv64 Linux"
    [[ $fault || $("$1" -print-file-name=libc.a) == /* ]] || fault="has no static C library"
    echo "$fault"
}

qemu_fault() {
    local banner
    banner=$("$1" --version 2>/dev/null) || { echo "was not found"; return; }
    [[ $banner =~ version\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 10)) ||
        echo "is too old (QEMU 10 or newer is needed)"
}

# choose UNPACK KIND USUAL_NAME NAME: prints the path of the named tool if it suits, or of the
# cached one.
choose() {
    local unpack=$1 kind=$2 usual=$3 name=$4 fault
    fault=$("${kind}_fault" "$name")
    if [[ $fault ]]; then
        [[ $fault == "was not found" && $name == "$usual" ]] ||
            say "$name $fault; using the one in the cache"
        name=$("$unpack")/$usual
    fi
    realpath -s -- "$(command -v -- "$name")"
}

refuse_spaces() {
    [[ $1$2 != *[[:space:]]* ]] ||
        die "make cannot use a tool whose path has a space ($1, $2); TILECORE_CACHE moves the cache"
}

describe_tools() {
    local gcc qemu
    gcc=$(choose unpack_tools gcc riscv64-unknown-elf-gcc "${CROSS_COMPILE:-riscv64-unknown-elf-}gcc")
    qemu=$(choose unpack_tools qemu qemu-system-riscv64 "${QEMU:-qemu-system-riscv64}")
    refuse_spaces "$gcc" "$qemu"
    printf '%s := %s\n' TOOL_PREFIX "${gcc%gcc}" PICOLIBC_FLAGS "$(picolibc_flags "$gcc")" \
        PICOLIBC_DIR "$(picolibc_folder "$gcc")" QEMU64 "$qemu"
}

# On a riscv64 machine. Where the default GCC is older, distributions offer 14 beside it.
own_gcc() {
    local name fault
    for name in ${CROSS_COMPILE:+"${CROSS_COMPILE}gcc"} gcc gcc-15 gcc-14; do
        fault=$(linux_gcc_fault "$name")
        [[ $fault ]] || { realpath -s -- "$(command -v -- "$name")"; return; }
        [[ $name == gcc* ]] || say "$name $fault; using this machine's"
    done
    die "BOARD=linux needs this machine's own GCC 14 or newer, and gcc-14 $fault;" \
        "run: sudo apt-get install gcc-14 libc6-dev"
}

# QEMU_LINUX is empty where programs run as they are.
describe_linux_tools() {
    local gcc qemu='' prefix sysroot=''
    if [[ $(uname -m) == riscv64 ]]; then
        gcc=$(own_gcc)
        if [[ ${QEMU_USER:-} ]]; then
            [[ -z $(qemu_fault "$QEMU_USER") ]] || die "$QEMU_USER $(qemu_fault "$QEMU_USER")"
            qemu=$(realpath -s -- "$(command -v -- "$QEMU_USER")")
        fi
    else
        gcc=$(choose unpack_linux_tools linux_gcc riscv64-linux-gnu-gcc "${CROSS_COMPILE:-riscv64-linux-gnu-}gcc")
        qemu=$(choose unpack_linux_tools qemu qemu-riscv64 "${QEMU_USER:-qemu-riscv64}")
    fi
    refuse_spaces "$gcc" "$qemu"
    # A GCC in /usr/local or /opt may use the system's binutils.
    prefix=${gcc%gcc*}
    [[ -x ${prefix}ar ]] || prefix=
    # Or Debian's would also look in this machine's /usr/include.
    [[ $gcc != "$cache/$linux_folder"/* ]] || sysroot=" --sysroot=$cache/$linux_folder"
    printf '%s := %s\n' TOOL_PREFIX "$prefix" LINUX_GCC "$gcc$sysroot" QEMU_LINUX "$qemu"
}

find_linux_cxx() {
    local folder=${1%/*} name=${1##*/} root=$cache/$linux_folder-c++
    if [[ -x $folder/${name/gcc/g++} ]]; then
        echo "$folder/${name/gcc/g++}"
        return
    fi
    [[ $(uname -m) != riscv64 ]] || die "C++ needs ${name/gcc/g++}; run: sudo apt-get install ${name/gcc/g++}"
    unpack "$root" link_linux_tools "$(dpkg --print-architecture)" g++-riscv64-linux-gnu
    echo "$root/bin.d/riscv64-linux-gnu-g++ --sysroot=$root"
}

# Looks where QEMU is installed, then in the system and the cache, and else unpacks the package.
find_firmware() {
    local package files usr file
    case $1 in
    opensbi64 | opensbi32)
        package=opensbi files=("lib/riscv${1: -2}-linux-gnu/opensbi/generic/fw_dynamic.bin"
            "share/qemu/opensbi-riscv${1: -2}-generic-fw_dynamic.bin") ;;
    u-boot) package=u-boot-qemu files=(lib/u-boot/qemu-riscv64_smode/u-boot.bin) ;;
    *) die "unknown firmware '$1'" ;;
    esac
    usr=$(realpath -m -- "$(command -v -- "${QEMU:-qemu-system-riscv64}" || echo /usr/bin/qemu)")
    for usr in "${usr%/bin/*}" /usr "$cache/$tools_folder/usr"; do
        for file in "${files[@]}"; do
            [[ -f $usr/$file ]] && echo "$usr/$file" && return
        done
    done
    require dpkg:dpkg
    unpack "$cache/$package" true "$(dpkg --print-architecture)" "$package"
    echo "$cache/$package/usr/${files[0]}"
}

case ${1:-describe} in
describe) describe_tools ;;
linux) describe_linux_tools ;;
linux-c++) find_linux_cxx "$2" ;;
c++) find_cxx_headers ;;
firmware) find_firmware "${2:-}" ;;
require) require "${@:2}" ;;
unpack) unpack "$cache/$2" true "${@:3}" && echo "$cache/$2" ;;
*) die "unknown command '$1'" ;;
esac
