# Each target first installs the tools that it lacks, and says so.

.PHONY: demo dist test

demo:
	@scripts/with-tools.sh build cargo run --release -- corpus

dist:
	@scripts/with-tools.sh build scripts/dist.sh

test:
	@scripts/with-tools.sh test scripts/check.sh
