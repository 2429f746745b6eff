// The `esm` loader has modules of its own, so there only a file that Mocha itself requires can see the Mocha in use.
process.emit("patchwarden:mocha" as never, require as never);
