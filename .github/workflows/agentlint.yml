name: agentlint

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: agentlint-${{ github.ref }}
  cancel-in-progress: true

jobs:
  scan:
    name: Scan this repository
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      security-events: write # to upload SARIF
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
