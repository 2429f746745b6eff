# Copy to .github/workflows/, and put in the repository and the commit of patchwarden that you trust.
name: patchwarden

on: pull_request

permissions:
  contents: read

concurrency:
  group: patchwarden-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # No checkout: the action fetches the pull request, and runs its code only in the sandbox.
      - uses: OWNER/patchwarden@COMMIT
