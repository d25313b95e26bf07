#!/usr/bin/env bash
# run.sh [SECONDS]: fuzzes each target for that long, starting from the samples and awkward files.
# Put what it leaves in fuzz/artifacts into schema/tests/schema/fuzzed, where `cargo test` replays it.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo fuzz --version >/dev/null 2>&1 || cargo install --locked cargo-fuzz
# The same versions as the product. The code under test has no `unsafe`, so a sanitizer would add nothing.
cp Cargo.lock fuzz/
for target in read edit; do
  mkdir -p fuzz/corpus/$target schema/tests/schema/fuzzed
  cargo fuzz run --dev --sanitizer none $target fuzz/corpus/$target schema/samples schema/tests/schema/{awkward,fuzzed} \
    -- -max_total_time="${1:-60}" -max_len=4096 -timeout=10 -rss_limit_mb=1024
done
