#!/bin/sh
# Usage: with-tools.sh build|dist|test COMMAND...
# Installs what is missing to build and run polywalk, to build its plugins too, or to test it all, and then runs COMMAND.
set -eu

purpose=$1
shift
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

has() { command -v "$1" >/dev/null 2>&1; }
works() { "$@" >/dev/null 2>&1; }
fail() { echo "error: $*" >&2 && exit 2; }

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Homebrew keeps its JDK, and on some systems its libraries, off the usual paths.
use_homebrew_paths() {
    has brew || return 0
    opt=$(brew --prefix)/opt
    if [ -d "$opt/z3" ]; then
        export PKG_CONFIG_PATH="$opt/z3/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
        export LIBRARY_PATH="$opt/z3/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$opt/z3/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    fi
    if ! has_jdk && [ -d "$opt/openjdk" ]; then
        PATH=$opt/openjdk/bin:$PATH
    fi
}

has_jdk() { works "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version; }

# Debian's libz3-dev has had no pkg-config file in some releases.
has_z3() { works pkg-config --exists z3 || [ -f /usr/include/z3.h ]; }

# Arguments: the package's name for apt, and for Homebrew.
need() {
    apt_packages="$apt_packages $1"
    brew_packages="$brew_packages $2"
}

install_packages() {
    apt_packages='' brew_packages=''
    has cc || need build-essential gcc
    has pkg-config || need pkg-config pkgconf
    has_z3 || need libz3-dev z3
    has_jdk || need default-jdk-headless openjdk
    if [ "$purpose" != build ]; then
        has mvn || need maven maven
    fi
    if [ "$purpose" = test ]; then
        has git || need git git
        has jsonschema || need python3-jsonschema python-jsonschema
        has shellcheck || need shellcheck shellcheck
        has z3 || need z3 z3
        has dot || need graphviz graphviz
        has "${CHROMIUM:-chromium}" || need chromium chromium
    fi
    [ -n "$apt_packages" ] || return 0

    if has apt-get; then
        echo "Installing with apt:$apt_packages" >&2
        as_root apt-get update -qq || echo "warning: apt-get update failed, so the old package lists are used" >&2
        # shellcheck disable=SC2086 # One word for each package.
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $apt_packages
    elif has brew; then
        echo "Installing with Homebrew:$brew_packages" >&2
        # shellcheck disable=SC2086 # One word for each package.
        brew install $brew_packages
        use_homebrew_paths
    else
        fail "neither apt nor Homebrew is here. Install what Debian calls$apt_packages, and try again."
    fi
}

has_rust_linters() { works cargo clippy --version && works cargo fmt --version; }

install_rust_linters() {
    has_rust_linters && return
    if [ ! -d "$tools/rust/bin" ]; then
        if has rustup; then
            echo "Installing with rustup: clippy rustfmt" >&2
            rustup component add clippy rustfmt && return
        fi
        has micromamba || fail "clippy or rustfmt is missing. Install them from where your Rust came."
        echo "Installing with micromamba, into $tools/rust: rust" >&2
        micromamba create --yes --quiet --prefix "$tools/rust" --channel conda-forge rust
    fi
    PATH=$tools/rust/bin:$PATH
}

# Debian's Gradle is 4.4. conda-forge's would bring a JDK of its own, which isn't needed.
install_gradle() {
    if [ ! -x "$tools/gradle/bin/gradle" ]; then
        gradle --version 2>/dev/null | grep -Eq '^Gradle (9|[1-9][0-9])\.' && return
        if has micromamba; then
            echo "Installing with micromamba, into $tools/gradle: gradle" >&2
            micromamba create --yes --quiet --no-deps --prefix "$tools/gradle" --channel conda-forge 'gradle>=9'
        elif has brew; then
            echo "Installing with Homebrew: gradle" >&2
            brew install gradle && return
        else
            fail "Gradle 9 is missing. Install it, or micromamba to have that done, and try again."
        fi
    fi
    PATH=$tools/gradle/bin:$PATH
}

default_jdk() {
    if [ -n "${JAVA_HOME:-}" ]; then
        echo "$JAVA_HOME"
    else
        javac -J-XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p' | sed 's,/jre$,,'
    fi
}

# The feature version of the JDK in a folder, such as 17. It is 0 if there is none.
jdk_version() {
    version=''
    if [ -x "$1/bin/javac" ] && [ -f "$1/release" ]; then
        version=$(sed -n 's/^JAVA_VERSION="\(1\.\)\{0,1\}\([0-9]*\).*/\2/p' "$1/release")
    fi
    echo "${version:-0}"
}

# The default JDK, and the newest of another version. The tests' Java sources need 17.
test_jdks() {
    default_version=$(jdk_version "$JAVA_HOME")
    [ "$default_version" -ge 17 ] || fail "the tests need JDK 17 or later. Point JAVA_HOME at one, not at $JAVA_HOME."
    other='' other_version=16
    for home in /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
        "${HOME:-}"/.sdkman/candidates/java/* /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
        version=$(jdk_version "$home")
        if [ "$version" -gt "$other_version" ] && [ "$version" -ne "$default_version" ]; then
            other=$home other_version=$version
        fi
    done
    echo "$JAVA_HOME${other:+:$other}"
}

has cargo || PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH
has cargo || fail "cargo is missing. Install Rust, and try again."
[ -z "${JAVA_HOME:-}" ] || has_jdk || fail "JAVA_HOME is $JAVA_HOME, which holds no JDK. Correct it or unset it."
use_homebrew_paths
install_packages
JAVA_HOME=$(default_jdk)
export JAVA_HOME
[ "$purpose" = build ] || install_gradle

if [ "$purpose" = test ]; then
    install_rust_linters
    "$(dirname "$0")/jar.sh" jacoco-agent jacoco-cli junit5 junit4 hamcrest >/dev/null
    POLYWALK_TEST_JDKS=${POLYWALK_TEST_JDKS:-$(test_jdks)}
    export POLYWALK_TEST_JDKS
    echo "Testing with the JDKs $POLYWALK_TEST_JDKS" >&2
fi
exec "$@"
