#!/bin/sh
# Cargo compiles the project's own crates through this, which gives the shim to each test binary.
for argument; do
  if [ "$argument" = --test ]; then exec "$@" --extern "test=${0%/*}/libpatchwarden_test.rlib"; fi
done
exec "$@"
