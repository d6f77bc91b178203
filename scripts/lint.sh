#!/usr/bin/env bash
# Checks the formatting and the lints of all code, with warnings denied.
# Needs shellcheck, ruff, mypy, and `npm ci` in scripts/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo clippy --locked --features portable -- -D warnings

# Programs that no Cargo target reaches: helpers, workloads, test programs and templates.
git ls-files -z 'cases/*.rs' 'scripts/*.rs' 'judge/tests/cli/programs/*.rs' '*.rs.txt' |
    while IFS= read -r -d '' file; do
        rustfmt --edition 2021 <"$file" >"$scratch/formatted"
        diff -u "$file" "$scratch/formatted"
        clippy-driver --edition 2021 -D warnings --crate-name program --emit=metadata --out-dir "$scratch" "$file"
        if grep -q '^#\[test\]' "$file"; then
            clippy-driver --edition 2021 -D warnings --test --emit=metadata --out-dir "$scratch" "$file"
        fi
    done

shellcheck .ci/run scripts/*.sh
ruff check --line-length 110 scripts
ruff format --check --line-length 110 scripts
mypy --strict --scripts-are-modules --cache-dir "$scratch/mypy" scripts/*.py
(cd scripts && npm run --silent lint)
echo "all lints pass"
