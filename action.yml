name: patchwarden
description: Judges a pull request against its merge base in a sandbox, or carries out a patchwarden server's job.
branding:
  icon: shield
  color: green

inputs:
  options:
    description: Flags of `patchwarden verify`, quoted as in a shell. Nothing in them is expanded.
    default: ""
  path:
    description: >-
      The project's folder, in a checkout of the pull request's head that an earlier step made. It is refused for a
      fork. By default the action fetches the repository itself.
    default: ""
  token:
    description: Reads a private repository. No sandbox gets it.
    default: ${{ github.token }}
  artifact-name:
    description: For the bundle. Each job of a matrix needs its own.
    default: patchwarden-bundle

outputs:
  verdict:
    description: verified, unproven, needs_review, rejected or inconclusive.
    value: ${{ steps.judge.outputs.verdict }}
  bundle:
    description: The run's folder on the runner.
    value: ${{ steps.judge.outputs.bundle }}

runs:
  using: composite
  steps:
    # In the action's own folder, so that npm reads no setting of the pull request's.
    - name: Set up patchwarden
      shell: bash
      working-directory: ${{ github.action_path }}
      run: bash scripts/set-up-action.sh

    # Inputs come as variables, since an expression in a script would become part of it.
    - name: Judge
      id: judge
      shell: bash
      env:
        PATCHWARDEN_INPUT_OPTIONS: ${{ inputs.options }}
        PATCHWARDEN_INPUT_PATH: ${{ inputs.path }}
        PATCHWARDEN_INPUT_TOKEN: ${{ inputs.token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/cli/main.js" github-action --allow-unproven

    - name: Upload the evidence
      if: ${{ !cancelled() && steps.judge.outputs.upload != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.judge.outputs.artifact || inputs.artifact-name }}
        path: ${{ steps.judge.outputs.upload }}
        if-no-files-found: error
