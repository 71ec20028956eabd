#!/usr/bin/env bash
# Builds the public site from the recorded answers and those in submissions/SET/CONDITION/.
# Usage: docs/build_site.sh OUT [SUBMISSIONS]
set -euo pipefail
shopt -s nullglob

out=$1
submissions=${2:-submissions}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
store=$work/store.duckdb

for sealed in "$submissions"/*/*/*; do
  if [[ $sealed != *.gpg ]]; then
    echo "$sealed is not sealed. Raw answers give keys away: see docs/reports.md." >&2
    exit 1
  fi
  IFS=/ read -r set condition name <<<"${sealed#"$submissions"/}"
  answers=$work/${name%.gpg}
  # The passphrase is public. Like that of NMR-Challenge's keys, it only keeps crawlers out.
  gpg --batch --yes --quiet --passphrase nmrbench --output "$answers" --decrypt "$sealed"
  if [[ $answers == *.eval ]]; then
    nmrbench add "$answers" --db "$store"
  else
    nmrbench add "$answers" --db "$store" --set "$set" --condition "$condition"
  fi
done

# A log can carry its own readings of names, which must not earn it points.
[[ ! -e $store ]] || nmrbench regrade --forget-rulings --db "$store"
nmrbench add-recorded --db "$store"
nmrbench publish --db "$store" --out "$out"
