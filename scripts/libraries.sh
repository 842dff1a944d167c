#!/bin/sh
# Usage: libraries.sh [NAME]
# Repeats the measurements of docs/results.md, or those whose names in tests/e2e/libraries.rs start with NAME.
set -eu
cd "$(dirname "$0")/.."

exec scripts/with-tools.sh test cargo test --release --test e2e -- --ignored --nocapture --test-threads 1 "libraries::${1:-}"
