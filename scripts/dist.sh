#!/bin/sh
# Builds target/dist/polywalk-VERSION-PROCESSOR-SYSTEM.tar.gz, which needs only a JDK, and checks it unpacked.
# The same program and its plugins go into the Maven repository target/dist/repository.
# Z3_LICENSE names the file with Z3's licence, where the system doesn't keep it in a usual place.
set -eu
cd "$(dirname "$0")/.."

fail() { echo "error: $*" >&2 && exit 2; }

system=$(uname -s | tr '[:upper:]' '[:lower:]')
# shellcheck disable=SC2016 # The loader expands $ORIGIN. Without new tags, the path comes before LD_LIBRARY_PATH.
case $system in
linux) search_path='-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib' ;;
darwin) search_path='-Wl,-headerpad_max_install_names' ;;
*) fail "archives are made only on Linux and macOS. docs/install.md says how to build from source." ;;
esac

# The path of the libz3 that a program loads.
z3_of() {
    case $system in
    linux) ldd "$1" | sed -n 's/^.*libz3[^ ]* => \(\/.*\) (0x.*$/\1/p' ;;
    darwin) otool -L "$1" | sed -n 's/^[[:space:]]*\(.*libz3.*dylib\) (.*$/\1/p' ;;
    esac
}

z3_license() {
    for file in "${Z3_LICENSE:-}" /usr/share/doc/libz3-4/copyright /usr/share/licenses/z3*/LICENSE* \
        "$(dirname "$1")"/../LICENSE*; do
        [ -f "$file" ] && echo "$file" && return
    done
    fail "Z3's licence was not found. Set Z3_LICENSE to the path of its LICENSE.txt."
}

crate_licenses() {
    cargo tree --locked --package polywalk --edges normal,no-proc-macro --prefix none --format '{p} {l}' |
        grep -v '(/\|(\*)$' | sort -u | while read -r crate crate_version terms; do
        printf '\n===== %s %s: %s\n\n' "$crate" "$crate_version" "$terms"
        for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${crate_version#v}"/LICEN[CS]E*; do
            [ ! -f "$file" ] || cat "$file"
        done
    done
}

cargo rustc --locked --release --bin polywalk -- -C strip=symbols -C "link-arg=$search_path"
target=${CARGO_TARGET_DIR:-target}
program=$target/release/polywalk
z3=$(z3_of "$program")
[ -f "$z3" ] || fail "$program loads no shared libz3."
license=$(z3_license "$z3")
name=polywalk-$("$program" --version | cut -d ' ' -f 2)-$(uname -m)-$system

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/$name
mkdir -p "$stage/bin" "$stage/lib" "$stage/licenses" "$work/unpacked"
cp "$program" "$stage/bin/"
cp -L "$z3" "$stage/lib/"
cp "$license" "$stage/licenses/z3.txt"
crate_licenses >"$stage/licenses/rust-crates.txt"
# Tests and classes that someone made while trying the examples stay out.
tar -cf - --exclude polywalk-tests --exclude '*.class' README.md LICENSE docs examples | tar -xf - -C "$stage"
if [ "$system" = darwin ]; then
    install_name_tool -change "$z3" "@executable_path/../lib/$(basename "$z3")" "$stage/bin/polywalk"
    codesign --force --sign - "$stage/bin/polywalk"
fi
tar -czf "$work/$name.tar.gz" -C "$work" "$name"

tar -xzf "$work/$name.tar.gz" -C "$work/unpacked"
unpacked=$work/unpacked/$name
case $(z3_of "$unpacked/bin/polywalk") in
*/unpacked/"$name"/* | @executable_path/*) ;;
*) fail "the unpacked program does not load the archive's libz3." ;;
esac
echo 'class Probe { static int f(int x) { return x * 3 == 123456 ? 1 : 0; } }' >"$work/Probe.java"
(cd "$work" && "$unpacked/bin/polywalk" generate Probe.java) | grep -q ' 2 of 2 branches' ||
    fail "the unpacked program does not work."

mkdir -p "$target/dist"
mv "$work/$name.tar.gz" "$target/dist/"
rm -r "$stage/docs" "$stage/examples" "$stage/README.md"
scripts/artifacts.sh "$stage" "$target/dist/repository"
echo "$target/dist/$name.tar.gz"
echo "$target/dist/repository"
