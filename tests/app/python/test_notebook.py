"""The `%%cuda` cell, in a real Jupyter kernel."""

import base64
import io
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image

import pixelrace as pr

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/python/cuda_in_a_notebook.ipynb"
NEVER_WRITTEN = (0x3A, 0x5F, 0xCD)

TRICKY = r"""%%cuda -DNUMBER=7 -- "<i>two words</i> {len} $len"
#include <cstdio>
__global__ void add(int* total) { *total += 1; /* <script>alert(1)</script> */ }
int main(int, char** words) {
  int* total;
  cudaMalloc(&total, 4), cudaMemset(total, 0, 4);
  add<<<1, 2>>>(total);
  printf("<img src=x onerror=alert(1)> &amp; %s %d\n", words[1], NUMBER);
}
"""


class Page(HTMLParser):
    def __init__(self, cell):
        super().__init__()
        self.tags, self.pictures, self.text = set(), [], ""
        (output,) = cell.outputs
        self.feed(output.data["text/html"])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            png = base64.b64decode(dict(attributes)["src"].removeprefix("data:image/png;base64,"))
            self.pictures.append(np.asarray(Image.open(io.BytesIO(png)).convert("RGB")))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    if "was not found" in pr.run(command=["false"]).report:
        pytest.skip("there is no nvcc")
    notebook = nbformat.read(EXAMPLE, as_version=4)
    notebook.cells += [nbformat.v4.new_code_cell(text) for text in (TRICKY, "%%cuda\nint main() { a < b; }")]
    folder = tmp_path_factory.mktemp("notebook")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp("settings")))
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    assert not list(folder.iterdir())
    return [Page(cell) for cell in notebook.cells if cell.source.startswith("%%cuda")]


def test_the_example_shows_its_output_its_finding_and_the_unwritten_rim(pages):
    page = pages[0]
    assert "The middle is" in page.text
    assert "cudaMemcpy fetches wave[112] on line 19 of main.cu" in page.text
    assert "wave: 120 by 90, float" in page.text
    assert "1,840 never written" in page.text
    (picture,) = page.pictures
    rim = np.ones((90, 120), bool)
    rim[:80, :112] = False
    assert np.array_equal((picture == NEVER_WRITTEN).all(axis=2), rim)


def test_the_example_shows_what_its_race_spoils(pages):
    assert "pixelrace: race" in pages[1].text
    assert "64 spoilt by a race" in pages[1].text
    assert pages[1].pictures[0].shape == (1, 128, 3)


def test_users_text_stays_text(pages):
    page = pages[2]
    assert "<img src=x onerror=alert(1)> &amp; <i>two words</i> {len} $len 7" in page.text
    assert "void add(int* total) { *total += 1;" in page.text
    assert page.tags <= {"div", "pre", "p", "b", "br", "span", "img"}
    assert len(page.pictures) == 1


def test_a_cell_that_does_not_compile_shows_the_error_on_its_own_line(pages):
    assert 'main.cu(2): error: identifier "a" is undefined' in pages[3].text
    assert not pages[3].pictures
