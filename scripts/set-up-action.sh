#!/usr/bin/env bash
# The first step of action.yml: builds patchwarden, and readies the sandbox on a runner that GitHub throws away.
set -euo pipefail

fail() {
  echo "::error title=patchwarden::$1"
  exit 2
}

[ "$(uname)" = Linux ] || fail "The action needs a Linux runner, such as ubuntu-latest."
node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)' ||
  fail "The action needs Node 26 or later on PATH. Add actions/setup-node before it."

if [ ! -x dist/cli/main.js ]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
  npm run --silent build
fi

# A self-hosted runner's packages and settings are its owner's to change. A run says what it lacks.
if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
  if ! command -v bwrap > /dev/null; then
    sudo apt-get update -qq
    sudo apt-get install -y -qq bubblewrap
  fi
  if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
    sudo sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0
  fi
fi
