import numpy as np
import pytest
from affect_cues import InputError
from cogsent_models.cache import FeatureCache, digest


def test_each_content_is_computed_once_per_version(tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))
    seen = []

    def lengths(texts):
        seen.extend(texts)
        return np.array([[len(text)] for text in texts])

    assert FeatureCache().map(lengths, ["a", "bb", "a"], "v1") == [[1], [2], [1]]
    assert FeatureCache().map(lengths, ["bb", "ccc"], "v1") == [[2], [3]]
    assert FeatureCache().map(lengths, ["a"], "v2") == [[1]]
    assert seen == ["a", "bb", "ccc", "a"]


def test_a_damaged_cache_names_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))
    (tmp_path / "features").mkdir()
    (tmp_path / "features" / "cache.db").write_bytes(b"junk" * 100)
    with pytest.raises(InputError, match="COGSENT_CACHE"):
        FeatureCache()


def test_keys_tell_apart_what_looks_alike():
    zeros = np.zeros(4, np.uint8)
    keys = [digest(zeros), digest(zeros.reshape(2, 2)), digest("ab", "c"), digest("a", "bc")]
    assert len(set(keys)) == 4
