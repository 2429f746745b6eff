"""Runs pytest and reports each test to patchwarden. `runners/protocol.ts` describes the exchange."""

if __name__ == "__main__":
    from inside.session import run

    run()
