name: agentlint
description: Trace model-controlled text to dangerous sinks in an AI agent, and upload the findings to code scanning.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: What to report on, separated by spaces or newlines.
    default: ./...
  args:
    description: More flags, such as --baseline FILE, separated by spaces or newlines. There is no quoting.
    default: ""
  upload-sarif:
    description: "Whether to upload to code scanning. The job needs security-events: write."
    default: "true"
  category:
    description: The code scanning category, which tells several scans of one commit apart.
    default: agentlint
  fail-on-findings:
    description: Whether findings or unreadable files fail the job. Bad usage always does.
    default: "true"

outputs:
  exit-code:
    description: The exit code of agentlint.
    value: ${{ steps.scan.outputs.exit-code }}
  sarif-file:
    description: The path of the SARIF log.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build agentlint
      shell: bash
      run: CGO_ENABLED=1 go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/agentlint-bin/" ./cmd/agentlint

    - name: Scan
      id: scan
      shell: bash
      env:
        SCAN_PATHS: ${{ inputs.paths }}
        SCAN_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/scan.sh" "$RUNNER_TEMP/agentlint-bin/agentlint"

    - name: Upload to code scanning
      if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.scan.outputs.sarif-file }}
        category: ${{ inputs.category }}

    # This is a step of its own so that the upload comes first.
    - name: Fail on findings
      if: inputs.fail-on-findings == 'true' && steps.scan.outputs.exit-code != '0'
      shell: bash
      run: |
        echo "agentlint reported findings or skipped files; see the job summary."
        exit 1
