name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - run: uv run nmrbench fetch
      # The training tables and the labelled cases have no public address, so their tests skip here.
      - run: NMRBENCH_REQUIRE_ALL= bash .ci/run
