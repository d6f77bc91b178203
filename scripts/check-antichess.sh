#!/usr/bin/env bash
# Checks solutions/antichess.rs against the brute force: on every position with up to 3 pawns, and on
# SAMPLES (50000) distinct seeded positions with 4 to 8.
# Usage: check-antichess.sh [SAMPLES [SEED]]
set -euo pipefail

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

rustc --edition 2021 -O -C overflow-checks=on -o "$scratch/cross-check" "$scripts/antichess/cross_check.rs"
"$scratch/cross-check" "$@"
