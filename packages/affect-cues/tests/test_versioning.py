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
