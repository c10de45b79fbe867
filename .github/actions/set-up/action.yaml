name: set-up
description: Installs the oldest Node that Tercet supports, and micromamba for the programs that the tests need.
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 20
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
