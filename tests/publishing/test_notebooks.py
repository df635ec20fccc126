"""A notebook that a reader has downloaded, changed and run again."""

import subprocess
import sys

import nbformat
import pytest

from logitfdr.publishing.chapters import Chapter
from logitfdr.publishing.notebooks import for_jupyter
from logitfdr.publishing.plain import ROLE


def prose(notebook):
    """What Jupyter shows as text, from top to bottom."""
    texts = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            texts.append(cell.source)
        texts.extend(output.get("data", {}).get("text/markdown", "") for output in cell.get("outputs", []))
    return [text for text in texts if text]


def rerun(notebook, folder):
    """Run it as Jupyter would, with none of our machinery."""
    nbformat.write(notebook, folder / "mine.ipynb")
    script = (
        "import nbclient, nbformat; notebook = nbformat.read('mine.ipynb', 4);"
        "nbformat.write(nbclient.execute(notebook, allow_errors=True), 'mine.ipynb')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
    return nbformat.read(folder / "mine.ipynb", 4)


def with_line(notebook, line):
    changed = nbformat.reads(nbformat.writes(notebook), 4)
    (parameters,) = [cell for cell in changed.cells if "parameters" in cell.metadata.get("tags", [])]
    parameters.source += f"\n{line}"
    return changed


@pytest.fixture(scope="module")
def download():
    return for_jupyter(Chapter("your-data").execute({"fdr": 0.05}))


def test_a_changed_parameter_changes_the_prose_above_it(download, tmp_path):
    changed = prose(rerun(with_line(download, "fdr = 0.37"), tmp_path))
    assert changed == prose(for_jupyter(Chapter("your-data").execute({"fdr": 0.37})))
    title, opening = changed[:2]
    assert title == "# Your own data"
    assert opening != prose(download)[1]
    assert not ROLE.search("\n".join(changed))


def test_a_run_that_fails_leaves_a_gap_and_not_the_old_answer(download, tmp_path):
    twice = with_line(download, "")
    twice.cells += with_line(download, "del path").cells[:4]  # the same kernel starts again, and stops
    for number, cell in enumerate(twice.cells):
        cell.id = f"cell-{number}"
    first, second = [text for text in prose(rerun(twice, tmp_path)) if text.startswith("**Which")]
    assert first == prose(download)[1]
    assert second.endswith("…")
