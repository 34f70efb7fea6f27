# shellcheck shell=bash
# Set-up shared by the scripts and .ci/run, which source this file.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
# Tools that are unpacked here and not installed. Git ignores the folder.
tools=$root/.toolkit
# Every script has the same PATH, since a change to it would build the Python package again.
[[ :$PATH: == *:"$tools"/boinc/usr/bin:* ]] || PATH=$PATH:$tools/boinc/usr/bin

fail() {
    echo "error: $1" >&2
    exit 1
}

# Announces that $1 is left out because $2. CI may leave nothing out.
skip() {
    [[ ! -v CI ]] || fail "CI must run $1, but $2"
    echo "SKIPPED: $1, since $2" >&2
}

# Prints a heading, with the time since the script began.
step() {
    printf '\n== %d:%02d %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$1" >&2
}

have() {
    command -v "$1" >/dev/null
}

apt_as_root() {
    local sudo=()
    if ((EUID != 0)); then
        have sudo || fail "sudo is missing. As root, run: apt-get $*"
        sudo=(sudo)
    fi
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" </dev/null >&2
}

# One broken source makes this fail, while the others may still have all that is needed.
update_package_lists() {
    [[ -v lists_are_fresh ]] || apt_as_root update || true
    lists_are_fresh=yes
}

# Installs those of the Debian packages $@ that are missing.
need_packages() {
    local package missing=()
    if ! have apt-get; then
        echo "There is no apt-get, so these Debian packages or their likes are up to you: $*" >&2
        return
    fi
    for package; do
        # shellcheck disable=SC2016
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || have sudo || fail "sudo is missing. As root, run: apt-get install ${missing[*]}"
    update_package_lists
    apt_as_root install -y --no-install-recommends "${missing[@]}"
}

# What every build needs, and the further packages $@. GMP is compiled from source.
need_build_tools() {
    have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    have cargo || fail "cargo is missing: install Rust with rustup"
    need_packages ca-certificates gcc libc6-dev m4 make "$@"
}

# Unpacks the Debian packages $2... into the folder $1 of the tools.
unpack_packages() {
    local package
    update_package_lists
    rm -rf -- "$tools/download"
    mkdir -p -- "$tools/download"
    (cd -- "$tools/download" && apt-get -qq -o APT::Sandbox::User=root download "${@:2}" >&2)
    for package in "$tools"/download/*.deb; do
        dpkg-deb --extract "$package" "$tools/download/$1"
    done
    mv -- "$tools/download/$1" "$tools"
    rm -r -- "$tools/download"
}

# Unpacks BOINC's client onto PATH. Installing its package would start a service that calls outside
# hosts, so the package is only unpacked.
need_boinc_client() {
    if have boinc || ! have apt-get; then return; fi
    need_packages libboinc7 libcurl4 libx11-6 libxss1
    unpack_packages boinc boinc-client
}

# Unpacks Slurm, where the tests look for it. Installing it would start services too.
need_slurm() {
    have apt-get || return 0
    need_packages libhwloc15 liblz4-1 libnuma1 libpam0g libreadline8
    [[ -d $tools/slurm ]] || unpack_packages slurm slurmctld slurmd slurm-client slurm-wlm-basic-plugins
}

# Succeeds if there is a CUDA toolkit, and then names its root in CUDA_LIBRARY_PATH.
find_cuda_toolkit() {
    local candidate candidates on_path
    IFS=: read -ra candidates <<<"${CUDA_LIBRARY_PATH-}:${CUDA_PATH-}"
    if on_path=$(command -v nvcc); then candidates+=("${on_path%/bin/nvcc}"); fi
    for candidate in "${candidates[@]}" /usr/local/cuda /opt/cuda "$tools/cuda"; do
        if [[ $candidate && -x $candidate/bin/nvcc ]]; then
            export CUDA_LIBRARY_PATH=$candidate
            return
        fi
    done
    return 1
}

# What a build with the worker needs.
need_worker_tools() {
    need_build_tools g++ libboinc-app-dev libclang1-14 libclang-common-14-dev "$@"
}

# Makes the virtual environment $1 if need be, and gives it the packages $2... as wheels.
python_environment() {
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
    [[ -x $1/bin/pip ]] || python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile --only-binary :all: "${@:2}"
}

need_python_tools() {
    python_environment "$tools/python" mypy platformdirs pytest ruff tqdm types-tqdm
}

need_test_tools() {
    need_worker_tools pari-gp pari-galdata pocl-opencl-icd ocl-icd-libopencl1 iproute2 openssl patchelf
    need_boinc_client
    need_slurm
}

# Sets `build` to cargo's options for the one build that the lints and the tests share: the whole
# workspace, with every feature that this machine can compile.
choose_build() {
    build=(--workspace --locked)
    if find_cuda_toolkit; then
        build+=(--features cuda)
    else
        skip "the checks of the CUDA back end" "there is no CUDA toolkit (see docs/installing.md)"
    fi
}
