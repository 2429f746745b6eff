import pytest

from jobline.cli import main


def test_plan(tmp_path, capsys):
    path = tmp_path / "policy.json"
    path.write_text('{"attempts": 3, "base": 1.5}')
    assert main(["plan", "--policy", str(path)]) == 0
    assert capsys.readouterr().out == "retry 1: 1.5s\nretry 2: 3s\n"


def test_unknown_command(capsys):
    with pytest.raises(SystemExit):
        main(["launch"])
    assert "invalid choice" in capsys.readouterr().err
