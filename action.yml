name: Remit policy review
description: Run a policy's cases, check it for mistakes, and fail if a change widens what the agent may do.
branding:
  icon: shield
  color: green

inputs:
  policy:
    description: The policy file.
    default: policy.json
  cases:
    description: A cases file, or a folder of them. Empty skips `verify`.
    default: fixtures
  base:
    description: The revision to compare with. Empty, as outside a pull request, skips `diff`.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  allow-wider:
    description: Set to true once someone has looked, to report a wider policy without failing.
    default: "false"
  sarif:
    description: A file to write the warnings of `check` to, as SARIF.
    default: ""

outputs:
  wider:
    description: Whether the policy may allow more than the base's. Empty if there was no comparison.
    value: ${{ steps.review.outputs.wider }}

runs:
  using: composite
  steps:
    - name: Build Remit
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --no-audit --no-fund
    - name: Review the policy
      id: review
      shell: bash
      # Inputs travel in the environment, so that none is ever read as part of a script.
      env:
        POLICY: ${{ inputs.policy }}
        CASES: ${{ inputs.cases }}
        BASE: ${{ inputs.base }}
        ALLOW_WIDER: ${{ inputs.allow-wider }}
        SARIF: ${{ inputs.sarif }}
      run: bash "$GITHUB_ACTION_PATH/scripts/review-action.sh"
