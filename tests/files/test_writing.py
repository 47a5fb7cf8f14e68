import io

import pandas as pd
import pytest

from nextplace.files.writing import atomic_path, write_csv


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "table.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    write_csv(pd.DataFrame({"a": [1]}), target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a\n1\n"]


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    users = pd.Index(["=1+1", "@a", "-7", " +cmd", "plain"], name="user")
    frame = pd.DataFrame({"=x": [-1.5] * 5, "kind": pd.Categorical(["-a", "b", "b", None, "b"])}, users)
    stream = io.StringIO()
    write_csv(frame, stream)
    assert stream.getvalue().splitlines() == [
        "user,'=x,kind",
        "'=1+1,-1.5,'-a",
        "'@a,-1.5,b",
        "-7,-1.5,b",
        "' +cmd,-1.5,",
        "plain,-1.5,b",
    ]
    assert frame.index[0] == "=1+1"
