#!/bin/sh
# Prints the path of each named jar that the tests use. Maven fetches one that isn't there yet.
set -eu

folder=$(cd "$(dirname "$0")/.." && pwd)/.tools/jars

coordinates() {
    case $1 in
        jacoco-agent) echo org.jacoco:org.jacoco.agent:0.8.14:jar:runtime ;;
        jacoco-cli) echo org.jacoco:org.jacoco.cli:0.8.14:jar:nodeps ;;
        junit5) echo org.junit.platform:junit-platform-console-standalone:1.13.4 ;;
        junit4) echo junit:junit:4.13.2 ;;
        hamcrest) echo org.hamcrest:hamcrest-core:1.3 ;;
        *) echo "$0: no jar is called '$1'" >&2 && return 2 ;;
    esac
}

# Downloads beside the jar and renames, so that nobody sees half a file.
fetch() {
    echo "Fetching $1 with Maven into $folder" >&2
    mkdir -p "$folder"
    download=$(mktemp -d "$folder/download.XXXXXX")
    trap 'rm -rf "$download"' EXIT
    (cd "$download" && mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
        -Dartifact="$1" -DoutputDirectory="$download" >&2)
    mv "$download"/*.jar "$2"
    rm -rf "$download"
}

for name in "$@"; do
    artifact=$(coordinates "$name")
    jar=$folder/$(echo "$artifact" | cut -d: -f2,3 | tr : -).jar
    [ -f "$jar" ] || fetch "$artifact" "$jar"
    echo "$jar"
done
