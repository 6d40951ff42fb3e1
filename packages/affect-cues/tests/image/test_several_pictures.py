import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from affect_cues import image_cues, pictures_in, read_posts
from affect_cues.cli import main
from click.testing import CliRunner
from PIL import Image

A, B = "https://a.example/w_10,h_10/a.jpg?x=1;y=https://c.example", "https://b.example/b"


@pytest.fixture
def folder(tmp_path):
    for name, grey in (("a.png", 0), ("b.png", 255), ("a.png;b.png", 51)):
        Image.new("L", (9, 9), grey).save(tmp_path / name)
    return tmp_path


@pytest.mark.parametrize(
    "cell",
    [
        *(f"my a.jpg{between}b.PNG" for between in (";", ",", ", ", " | ", " ", "\n")),
        *("['my a.jpg', 'b.PNG']", '["my a.jpg", "b.PNG"]', "['my a.jpg' 'b.PNG']"),
        *('c("my a.jpg", "b.PNG")', "[{'url': 'my a.jpg'}, {'url': 'b.PNG'}]"),
        ["my a.jpg", None, "b.PNG", "my a.jpg"],
        np.array(["my a.jpg", "b.PNG"]),
    ],
)
def test_ways_to_write_two_pictures(cell):
    assert pictures_in(cell) == ["my a.jpg", "b.PNG"]


def test_commas_inside_a_name_or_an_address_stay():
    assert pictures_in("me, you.jpg") == ["me, you.jpg"]
    assert pictures_in(f"{A},{B}") == [A, B]


def test_a_path_that_exists_is_not_split(folder):
    cells = ["a.png;b.png", "b.png;a.png", ["a.png", "gone.png"], []]
    (folder / "posts.json").write_text(json.dumps([{"image": cell} for cell in cells]))
    [posts] = read_posts(folder / "posts.json")
    cues = image_cues(posts.images, groups=["chr"])
    assert cues["chr_value_mean"][:3].tolist() == pytest.approx([0.2, 0.5, 0])
    assert cues["status"].tolist() == ["ok", "ok", "picture not found (1 of 2)", "no picture"]


def test_the_order_does_not_matter():
    pictures = list(np.random.default_rng(0).integers(256, size=(3, 20, 20, 3), dtype=np.uint8))
    cues = image_cues([[*pictures, b"x", "gone"], ["gone", b"x", *pictures[::-1]]])
    assert cues.iloc[0].equals(cues.iloc[1])


def test_too_many_pictures_are_refused():
    assert image_cues([[f"{n}.png" for n in range(101)]])["status"][0].startswith("over 100")


def test_pictures_inside_parquet_reach_any_output(folder):
    black, white = ((folder / name).read_bytes() for name in ("a.png", "b.png"))
    stored = [{"bytes": white, "path": "a.png"}, {"bytes": None, "path": "a.png"}, None]
    table = pa.table({"image": stored, "raw": [[black, white], [white], None]})
    pq.write_table(table, folder / "in.parquet")

    def extract(source, out, *options):
        arguments = [str(folder / source), "-o", str(folder / out), "--groups", "chr", *options]
        assert CliRunner().invoke(main, ["extract", *arguments]).exit_code == 0
        return (pd.read_csv if out.endswith("csv") else pd.read_parquet)(folder / out)

    assert extract("in.parquet", "a.csv")["chr_value_mean"][:2].tolist() == pytest.approx([1, 0])
    again = extract("a.csv", "b.csv", "--image-column", "raw")
    assert again["chr_value_mean"][:2].tolist() == pytest.approx([0.5, 1])
    extract("in.parquet", "out.parquet")
    assert pq.read_table(folder / "out.parquet", columns=["image", "raw"]).equals(table)
