# Each target first installs the tools that it lacks, and says so.

.PHONY: demo test

demo:
	@scripts/with-tools.sh build cargo run --release -- corpus

test:
	@scripts/with-tools.sh test scripts/check.sh
