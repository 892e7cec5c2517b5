name: Policy

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: ./
        with:
          # Only the act of labelling passes a wider policy, so a later push needs a new look.
          allow-wider: ${{ github.event.label.name == 'policy-reviewed' }}
