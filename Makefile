# `make run` starts the console. `make test`, `make test-api` and `make test-real` are what CI runs.

export PATH := $(PATH):$(HOME)/.cargo/bin
TARGET := $(or $(CARGO_TARGET_DIR),target)
PLAYWRIGHT := npx playwright test --config e2e
SCRIPTS := .ci/run $(wildcard scripts/*.sh e2e/*.sh e2e/rig/*.sh deploy/*.sh fuzz/*.sh server/tests/server/formats/*.sh)

.PHONY: fuzz run build dist test lint test-api test-real bench demo format tools test-tools rig

run: build
	$(TARGET)/release/queuewright serve

build: tools
	cargo build --release --locked $(if $(FEATURES),--features $(FEATURES))

dist: build
	@scripts/install.sh api
	deploy/dist.sh $(TARGET)/release/queuewright $(TARGET)/dist

test: lint
	cargo test --locked -p queuewright-schema -p queuewright
	$(PLAYWRIGHT) --project local

lint: test-tools
	cargo fmt --all --check
	cargo clippy --locked -p queuewright-schema -p queuewright --all-targets -- -D warnings
	cargo clippy --locked -p queuewright-schema -p queuewright-frontend --all-targets --target wasm32-unknown-unknown -- -D warnings
	npm run --silent lint
	shellcheck --external-sources $(SCRIPTS)

test-api: tools
	@scripts/install.sh api
	cargo build --locked
	e2e/api.sh $(TARGET)/debug/queuewright

test-real: test-tools rig
	@scripts/install.sh kerberos
	cargo test --locked -p queuewright-schema -p queuewright --no-run
	e2e/rig/isolated.sh cargo test --offline -p queuewright-schema -p queuewright --tests -- --ignored --test-threads 1
	cargo build --locked --features kerberos
	e2e/rig/isolated.sh $(PLAYWRIGHT) --project real

bench: build test-tools rig
	@scripts/install.sh bench
	QUEUEWRIGHT=$(abspath $(TARGET))/release/queuewright e2e/rig/isolated.sh $(PLAYWRIGHT) --project bench
	npx tsx e2e/bench/write-trees.ts $(TARGET)/trees
	BENCH_TREES=$(abspath $(TARGET))/trees cargo bench --locked -p queuewright-schema -p queuewright --bench operations --bench health

demo: build rig
	scripts/install.sh demo
	e2e/demo.sh $(TARGET)/release/queuewright

fuzz: tools
	fuzz/run.sh

format: test-tools
	cargo fmt --all
	npm run --silent format

tools:
	@scripts/install.sh build

test-tools: tools
	@scripts/install.sh test

rig:
	@scripts/install.sh rig
	for install in e2e/rig/install-*.sh; do $$install || exit; done
