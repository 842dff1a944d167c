#!/bin/sh
# Usage: artifacts.sh FOLDER REPOSITORY
# Adds polywalk for this platform, and its Maven and Gradle plugins, to a Maven repository.
# FOLDER has bin/polywalk, and whatever else belongs in the program's archive.
set -eu
# shellcheck source=scripts/libraries.sh
. "$(dirname "$0")/libraries.sh"

plugins=$(cd "$(dirname "$0")/../plugins" && pwd)
program=$1 repository=$2
version=$("$program/bin/polywalk" --version | cut -d ' ' -f 2)
platform=$(uname -s | tr '[:upper:]' '[:lower:]' | sed s/darwin/osx/)-$(uname -m | sed 's/aarch64/aarch_64/; s/arm64/aarch_64/')
bin=${JAVA_HOME:+$JAVA_HOME/bin/}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Arguments: the artifact, its packaging, and the POM's further elements. Prints the start of its files' paths.
publish() {
    folder=$repository/org/polywalk/$1/$version
    mkdir -p "$folder"
    cat >"$folder/$1-$version.pom" <<END
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.polywalk</groupId>
  <artifactId>$1</artifactId>
  <version>$version</version>
  <packaging>$2</packaging>
  <licenses><license><name>MIT</name></license></licenses>
  ${3:-}
</project>
END
    echo "$folder/$1-$version"
}

# Arguments: the build tool, and the packaging.
plugin() {
    classes=$work/$1
    compile_for "$1" "$classes"
    (cd "$plugins/$1" && find META-INF -type f) | while read -r file; do
        mkdir -p "$(dirname "$classes/$file")"
        sed "s/@VERSION@/$version/" "$plugins/$1/$file" >"$classes/$file"
    done
    "${bin}jar" -cfm "$(publish "polywalk-$1-plugin" "$2").jar" "$work/manifest" -C "$classes" .
}

echo "Implementation-Version: $version" >"$work/manifest"
"${bin}jar" -cfM "$(publish polywalk pom)-$platform.zip" -C "$program" .
plugin maven maven-plugin
plugin gradle jar
# Gradle finds a plugin by its id through a POM of this name.
publish org.polywalk.gradle.plugin pom "<dependencies><dependency>
    <groupId>org.polywalk</groupId><artifactId>polywalk-gradle-plugin</artifactId><version>$version</version>
  </dependency></dependencies>" >/dev/null
find "$repository/org/polywalk" -type f ! -name '*.sha1' | while read -r file; do
    { sha1sum "$file" 2>/dev/null || shasum "$file"; } | cut -d ' ' -f 1 >"$file.sha1"
done
