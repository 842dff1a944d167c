#!/bin/sh
# For other scripts to include: compiles our code for Maven and Gradle against the installed ones.

maven_libraries() {
    echo "$(mvn --batch-mode --version | sed -n 's/^Maven home: //p')/lib/*"
}

# A package manager's `gradle` is a link or a script, and the installation lies somewhere beside its folder.
gradle_libraries() {
    core=$(find "$(dirname "$(readlink -f "$(command -v gradle)")")/.." -maxdepth 4 -name 'gradle-core-api-*.jar' | head -n 1)
    [ -n "$core" ] || { echo "error: Gradle's libraries were not found" >&2 && return 2; }
    echo "$(dirname "$core")/*"
}

# Arguments: maven or gradle, the folder for the classes, and any sources besides its plugin's.
# The warnings that are left out are about the age of Java 8, and about paths in the manifests of the tools' jars.
compile_for() {
    all=$(dirname "$0")/../plugins
    libraries=$("$1_libraries") sources=$all/$1 into=$2
    shift 2
    "${JAVA_HOME:+$JAVA_HOME/bin/}javac" --release 8 -Xlint:all,-options,-path -Werror -proc:none -cp "$libraries" \
        -d "$into" "$all"/common/org/polywalk/plugin/*.java "$sources"/org/polywalk/plugin/*.java "$@"
}
