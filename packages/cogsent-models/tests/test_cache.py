import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from cogsent_models import Reading, load
from cogsent_models.app.cli import main
from cogsent_models.arrays import digest
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.notes import Kind, Note
from cogsent_models.streams.cache import FeatureCache, from_bytes, to_bytes

WRITER = """
import sys, numpy as np
from cogsent_models import Reading
from cogsent_models.arrays import digest
from cogsent_models.streams.cache import FeatureCache
cache = FeatureCache()
for n in range(10**6):
    cache.write({digest(n): Reading(np.full(3, n), np.full((50, 100), n))})
    if n == 200:
        print(flush=True)
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))


def side(number):
    return Reading(np.full(3, number), np.full((50, 100), number))


def test_a_repeated_picture_is_encoded_once(saved, unseen, tmp_path, monkeypatch):
    model, encoded = load(saved), []
    encoder = model.featurizer.encoders["image"]
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda p: encoded.extend(p) or encode(p))
    first, second = unseen.images[:2]
    copy = shutil.copy(first, tmp_path / "copy.png")
    model.predict(images=[first, copy, first])
    model.predict(images=[second, copy.read_bytes()])
    assert len(encoded) == 2


def test_a_changed_file_is_read_again(model, unseen, tmp_path):
    def sentiment_of(source):
        return model.predict(images=[shutil.copy(source, tmp_path / "a.png")])["prediction"][0]

    assert [sentiment_of(unseen.images[n]) for n in (0, 2)] == ["negative", "positive"]


def test_cached_posts_give_the_same_and_load_no_encoder(saved, unseen, monkeypatch):
    posts = [*unseen.texts, ""], [*unseen.images, None]
    cold = load(saved).predict(*posts)
    monkeypatch.delattr(Checkpoint, "folder")
    assert load(saved).predict(*posts).equals(cold)


def test_a_reading_keeps_its_notes_and_values_that_lie_apart_in_memory():
    cues = np.arange(6.0).reshape(2, 3).T[1]
    back = from_bytes(to_bytes(Reading(cues, notes=(Note(Kind.CUT, "a; b"),), key="k")))
    assert (back.cues.tolist(), back.notes[0].words, back.key) == ([1, 4], "a; b", "k")
    assert back.notes[0].kind is Kind.CUT


def test_the_oldest_entries_go_at_the_limit(monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE_GB", "0.1")  # a 256th of it holds nine of these
    cache, keys = FeatureCache(), [f"ab{digest(number)}" for number in range(40)]
    for number, key in enumerate(keys):
        cache.write({key: side(number)})
        os.utime(cache.folder / "ab" / key[2:], (number, number))
    assert list(cache.read(keys)) == keys[-9:]


def test_two_writers_that_are_killed_leave_whole_entries():
    command = [sys.executable, "-c", WRITER]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    for writer in writers:
        with writer:
            assert writer.stdout.readline()
            writer.kill()
    cache = FeatureCache()
    found = cache.read(map(digest, range(len(cache.entries()))))
    assert len(found) > 200
    assert all(digest(int(own.tokens[0, 0])) == key for key, own in found.items())


def test_the_command_shows_and_clears_only_what_is_ours(tmp_path):
    FeatureCache().write({digest(1): side(1), digest(2): side(2)})
    (tmp_path / "notes.txt").touch()
    assert "pictures: 2," in CliRunner().invoke(main, ["cache"]).output
    assert "pictures: 0," in CliRunner().invoke(main, ["cache", "--clear"]).output
    assert (tmp_path / "notes.txt").exists()


def test_a_damaged_entry_is_computed_again(saved, unseen):
    first = load(saved).predict(unseen.texts, unseen.images)
    for path in FeatureCache().entries():
        path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    assert load(saved).predict(unseen.texts, unseen.images).equals(first)


def test_prediction_needs_no_cache(saved, model, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path / "file" / "cache"))
    assert load(saved).predict(["so sad"]).equals(model.predict(["so sad"]))
    assert "without the cache" in caplog.text


def test_keys_tell_apart_what_looks_alike():
    zeros = np.zeros(4, np.uint8)
    keys = [digest(zeros), digest(zeros.reshape(2, 2)), digest("ab", "c"), digest("a", "bc")]
    assert len(set(keys)) == 4
