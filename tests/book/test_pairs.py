from pathlib import Path

import jupytext
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize("name", sorted({path.stem for path in NOTEBOOKS.glob("[0-9]*")}))
def test_each_script_has_a_notebook_with_the_same_cells_and_no_outputs(name):
    script, notebook = (jupytext.read(NOTEBOOKS / f"{name}{suffix}") for suffix in (".py", ".ipynb"))
    first, second = (
        [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in twin.cells] for twin in (script, notebook)
    )
    assert first == second, "run `make pair`"
    assert not any(cell.get("outputs") for cell in notebook.cells)
