from pathlib import Path

DATA = Path(__file__).parent / "data"


def rows(name):
    lines = (DATA / name).read_text().splitlines()
    return [tuple(line.split("\t")) for line in lines if not line.startswith("#")]
