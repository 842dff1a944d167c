# Each target first installs the tools that it lacks, and says so.

.PHONY: bench demo dist test

# `make bench ONLY="walk small"` runs just those sections.
bench:
	@scripts/with-tools.sh test cargo bench --features bench --bench speed -- $(ONLY)

demo:
	@scripts/with-tools.sh build cargo run --release -- corpus

dist:
	@scripts/with-tools.sh build scripts/dist.sh

test:
	@scripts/with-tools.sh test scripts/check.sh
