"""What matters to people who publish with the cues."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from affect_cues import CueTransformer, lex_cues, post_cues
from skimage.data import astronaut

EVERYTHING = """
import affect_cues, numpy
picture = numpy.zeros((64, 64, 3), "uint8")
affect_cues.picture_words(picture), affect_cues.post_cues(["muy bien"], [picture])
affect_cues.language_of("muy bien hecho")
"""


def test_a_mean_leaves_out_what_is_missing():
    cues = post_cues(["so happy, 2 cats 😂", None, "a"], [astronaut(), np.zeros((9, 9, 3)), None])
    assert cues["face_joy"].mean() == cues["face_joy"][0] > 0.5
    assert cues["lex_joy"].notna().tolist() == [True, False, True]
    assert cues["chr_value_mean"].notna().tolist() == [True, True, False]
    assert cues["n_words"].fillna(-1).tolist() == [3, -1, 1]
    assert cues["n_faces"].fillna(-1).tolist() == [1, 0, -1]


def test_the_transformer_still_gives_numbers():
    assert not CueTransformer(["lex"]).fit_transform([None]).any()


@pytest.mark.parametrize(
    "group", ["lesbian", "black", "white", "immigrants", "Protestant", "blind"]
)
def test_names_of_groups_are_no_emotion_words(group):
    assert lex_cues(f"we are {group}") == lex_cues("we are local")


def test_a_run_leaves_nothing_in_a_fresh_home_folder(tmp_path):
    ours = ("XDG_", "ORT_", "COGSENT_")
    variables = {name: own for name, own in os.environ.items() if not name.startswith(ours)}
    subprocess.run(
        [sys.executable, "-c", EVERYTHING], env=variables | {"HOME": tmp_path}, check=True
    )
    assert not list(tmp_path.iterdir())


def test_the_citation_names_this_version():
    citation = (Path(__file__).parents[1] / "CITATION.cff").read_text()
    assert f"\nversion: {version('affect-cues')}\n" in citation
