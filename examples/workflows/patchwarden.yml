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
      - uses: actions/setup-node@8fccf151e3ba8038c300f83b40c8fd1e94f9c5ce # v7.2.0
        with:
          node-version: 26
      # No checkout: the action fetches the pull request, and runs its code only in the sandbox.
      - uses: OWNER/patchwarden@COMMIT
