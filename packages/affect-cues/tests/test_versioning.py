import pytest
from affect_cues import Sources, cue_set


@pytest.mark.parametrize("source", ["aff", "emolex", "intensities"])
def test_a_source_counts_by_content_and_not_by_place(tmp_path, source):
    def name(folder, content):
        file = tmp_path / folder / "file"
        file.parent.mkdir(exist_ok=True)
        file.write_text(content)
        return cue_set(Sources(**{source: str(file.parent if source == "aff" else file)}))

    first = name("here", "one")
    assert first.startswith(f"{cue_set()}+{source}.")
    assert name("there", "one") == first
    assert name("here", "two") != first


def test_a_hub_model_counts_by_the_commit_on_disk(tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    commit, model = "0123456789" * 4, tmp_path / "models--someone--emotions"
    for path, content in {"refs/main": commit, f"snapshots/{commit}/config.json": "{}"}.items():
        (model / path).parent.mkdir(parents=True)
        (model / path).write_text(content)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("affect_cues.text.aff.load_classifier", lambda source: None)
    assert cue_set(Sources(aff="someone/emotions")) == f"{cue_set()}+aff.012345678901"
