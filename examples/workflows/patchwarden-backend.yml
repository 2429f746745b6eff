# Copy to .github/workflows/ in a repository of its own, and put in the repository and the commit of patchwarden
# that you trust. A server started with --actions-repo sends its jobs here.
name: patchwarden back end

# The server finds its run by this title.
run-name: patchwarden ${{ inputs.nonce }}

on:
  workflow_dispatch:
    inputs:
      nonce:
        description: Names the run. It grants nothing.
        required: true
        type: string
      payload:
        description: The job, as the server encoded it.
        required: true
        type: string

permissions: {}

jobs:
  job:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      - uses: actions/setup-node@8fccf151e3ba8038c300f83b40c8fd1e94f9c5ce # v7.2.0
        with:
          node-version: 26
      - uses: OWNER/patchwarden@COMMIT
        with:
          # The allow-list and the limits have to be the server's.
          options: >-
            --allow-repo https://github.com/acme/*
            --actions-max-files 3
            --actions-max-characters 12000
