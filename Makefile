# `make run` and `make test` do all their own set-up. They need only Rust.

# Tests that read other people's files run only where HOTWORK_TEST_DATA names their folder.
# Those that ask OpenVDB and NanoVDB for their verdict also need HOTWORK_OPENVDB; see .ci/run.
WITH_DATA = $(if $(HOTWORK_TEST_DATA),--include-ignored $(if $(HOTWORK_OPENVDB),,--skip peers::))

.PHONY: run test

run:
	cargo build --release --locked
	sh scripts/ensure-adapter.sh
	target/release/hotwork run examples/hardening-cell/cell.toml -o out/hardening-cell

test:
	cargo test --release --locked --workspace --no-run
	sh scripts/ensure-adapter.sh
	cargo test --release --locked --workspace --no-fail-fast -- $(WITH_DATA)
