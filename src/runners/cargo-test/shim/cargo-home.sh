# Runs a command with a Cargo home of its own, which has the downloaded crates and none of the user's credentials.
mkdir -p "$HOME/.cargo"
for part in registry git; do
  if [ -d "$CRATES/$part" ]; then ln -s "$CRATES/$part" "$HOME/.cargo/$part"; fi
done
printf '%s' "$CRATE_SOURCES" >"$HOME/.cargo/config.toml"
unset CRATES CRATE_SOURCES
exec "$@"
