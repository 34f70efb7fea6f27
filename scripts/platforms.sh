# shellcheck shell=bash
# The compilers that build for volunteers' platforms on x86-64 Linux. Source setup.sh first.

: "${tools:?}" "${root:?}"
# The newest Rust for which conda-forge has the standard library of every platform.
CROSS_RUST=1.94.0
# shellcheck disable=SC2034
PLATFORMS=(windows_x86_64 aarch64-unknown-linux-gnu x86_64-pc-linux-gnu)

# Installs the conda-forge packages $2... in the folder $1 of the tools, unless that has been done.
need_conda_packages() {
    [[ ! -e $tools/$1/.installed ]] || return 0
    have micromamba || fail "micromamba is missing, and is needed to install ${*:2} from conda-forge"
    echo "Installing ${*:2}" >&2
    micromamba create --yes --quiet --prefix "$tools/$1" --channel conda-forge "${@:2}" >&2
    touch "$tools/$1/.installed"
}

# Puts a Rust on PATH that has the standard library for ARM, macOS and Microsoft's compiler, and
# the source of the standard library.
use_cross_rust() {
    local libraries=(rust-std-{x86_64-unknown-linux-gnu,aarch64-unknown-linux-gnu,aarch64-apple-darwin,x86_64-pc-windows-msvc})
    need_conda_packages rust --no-deps "rust=$CROSS_RUST" "rust-src=$CROSS_RUST" "${libraries[@]/%/=$CROSS_RUST}"
    PATH=$tools/rust/bin:$PATH
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/cross
}

# Puts a GCC for conda's processor $1 on PATH, whose programs need no glibc newer than 2.17.
use_old_glibc() {
    local folder=$tools/linux-$1
    need_conda_packages "linux-$1" "gxx_impl_linux-$1=14" "sysroot_linux-$1=2.17"
    # It would write its own folder into every program's RPATH.
    sed -i 's/%{!static:-rpath [^}]*}//' "$folder"/lib/gcc/*/*/specs
    PATH=$PATH:$folder/bin
    sysroot=$folder/$prefix/sysroot
    export BINDGEN_EXTRA_CLANG_ARGS="--sysroot='$sysroot'"
}

# Installs what the BOINC platform $1 needs, and points cargo at it. Sets `target`, Rust's name for
# the platform; `prefix`, with which the names of its compilers begin; `target_options` for cargo;
# and `emulator`, the command that runs a Linux program of the platform here.
# shellcheck disable=SC2034
use_platform() {
    local variant=''
    [[ $(uname -sm) == 'Linux x86_64' ]] || fail "$1 can be built only on x86-64 Linux"
    emulator=()
    case $1 in
    x86_64-pc-linux-gnu)
        target=x86_64-unknown-linux-gnu prefix=x86_64-conda-linux-gnu
        use_old_glibc 64
        ;;
    aarch64-unknown-linux-gnu)
        target=$1 prefix=aarch64-conda-linux-gnu
        use_old_glibc aarch64
        need_packages qemu-user
        # That processor has only the first version of the instruction set. libgcc_s is among the
        # compiler's files, and not in the system root.
        emulator=(qemu-aarch64 -cpu cortex-a72 -L "$sysroot" -E "LD_LIBRARY_PATH=$(dirname -- "$("$prefix-gcc" -print-libgcc-file-name)")")
        ;;
    windows_x86_64)
        target=x86_64-pc-windows-gnu prefix=x86_64-w64-mingw32 variant=-posix
        need_packages g++-mingw-w64-x86-64-posix
        export BINDGEN_EXTRA_CLANG_ARGS="-isystem /usr/$prefix/include"
        ;;
    *) fail "$1 is not a platform" ;;
    esac
    export CC=$prefix-gcc$variant CXX=$prefix-g++$variant AR=$prefix-ar HOST_CC=gcc CC_FOR_BUILD=gcc
    # Hosts then need no C++ library of any version.
    export CXXSTDLIB=static:-bundle=stdc++
    export "CARGO_TARGET_$(tr a-z- A-Z_ <<<"$target")_LINKER=$CC"
    target_options=(--target "$target")
    [[ ! -d $(rustc --print target-libdir --target "$target") ]] || return 0
    use_cross_rust
    if [[ $1 == windows_x86_64 ]]; then
        # No package has this standard library, so cargo builds it.
        export RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$CARGO_TARGET_DIR-windows
        target_options+=('-Zbuild-std=std,panic_abort')
    fi
}
