import math
import shutil
import sys

import pytest
from affect_cues import InputError, Sources, aff_cues, cue_set, pinned_sources, text_cues
from affect_cues.text import aff_builtin

EKMAN = ["neutral", "Surprise", "sadness", "joy", "fear", "disgust", "anger"]


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("I hate you, you idiot", "anger"),
        ("That smell is disgusting", "disgust"),
        ("I am terrified of the dark", "fear"),
        ("What a wonderful day", "joy"),
        ("I miss her, it is so sad", "sadness"),
        ("Wow, I did not expect that", "surprise"),
        ("The train leaves at noon", "neutral"),
        ("new bike 🫶", "joy"),
        ("😂", "joy"),
        ("💔", "sadness"),
        ("🤬", "anger"),
    ],
)
def test_builtin_model_reads_clear_cases(text, emotion):
    cues = aff_cues(text)
    assert max(cues, key=cues.get) == f"aff_{emotion}"


def test_a_damaged_builtin_model_names_the_fix(tmp_path, monkeypatch):
    (tmp_path / "aff.onnx").write_bytes(b"x" * 100)
    monkeypatch.setattr(aff_builtin, "MODEL", tmp_path / "aff.onnx")
    with pytest.raises(InputError, match="Reinstall"):
        aff_builtin.BuiltinClassifier()


@pytest.fixture
def save_model(tmp_path):
    """Saves a tiny BERT that gives every text the probabilities it is told to."""
    transformers = pytest.importorskip("transformers")
    torch = pytest.importorskip("torch")

    def save(probabilities, problem_type=None):
        config = transformers.BertConfig(
            vocab_size=6,
            hidden_size=4,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=4,
            id2label=dict(enumerate(probabilities)),
            problem_type=problem_type,
        )
        model = transformers.BertForSequenceClassification(config)
        model.classifier.weight.data.zero_()
        model.classifier.bias.data = torch.tensor(list(probabilities.values())).logit()
        model.save_pretrained(tmp_path)
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "day"]
        (tmp_path / "vocab.txt").write_text("\n".join(words))
        return Sources(aff=str(tmp_path))

    return save


def test_labels_are_matched_by_name(save_model):
    sources = save_model(dict(zip(EKMAN, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], strict=True)))
    values = list(aff_cues("day", sources=sources).values())
    assert values == pytest.approx([0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1])


def test_fine_labels_give_their_group_the_highest_probability(save_model):
    sources = save_model(dict.fromkeys(EKMAN, 0.2) | {"grief": 0.9, "love": 0.1, "pride": 0.6})
    values = list(aff_cues("day", sources=sources).values())
    assert values == pytest.approx([0.2, 0.2, 0.2, 0.6, 0.9, 0.2, 0.2])


def test_a_single_label_model_gives_shares(save_model):
    sources = save_model(dict.fromkeys([*EKMAN, "love"], 0.5), "single_label_classification")
    cues = aff_cues("day", sources=sources)
    assert cues["aff_joy"] == pytest.approx(2 / 8)
    assert math.fsum(cues.values()) == pytest.approx(1)


def test_a_chosen_model_flags_a_cut_text(save_model):
    table = text_cues(["day " * 126, "day " * 127], sources=save_model(dict.fromkeys(EKMAN, 0.5)))
    assert list(table.status) == ["ok", "text cut at 128 tokens"]


def test_a_model_with_other_labels_is_refused(save_model):
    with pytest.raises(InputError, match=r"no label for anger.*positive, negative"):
        aff_cues("day", sources=save_model({"positive": 0.5, "negative": 0.5}))


@pytest.mark.parametrize("damage", ["short weights", "no head", "no tokenizer", "no config"])
def test_a_damaged_model_is_refused(save_model, tmp_path, damage):
    sources = save_model(dict.fromkeys(EKMAN, 0.5))
    if damage == "short weights":
        (tmp_path / "model.safetensors").write_bytes(b"x" * 100)
    elif damage == "no head":
        sys.modules["transformers"].BertModel.from_pretrained(tmp_path).save_pretrained(tmp_path)
    else:
        (tmp_path / ("vocab.txt" if damage == "no tokenizer" else "config.json")).unlink()
    with pytest.raises(InputError, match="Cannot load the emotion model"):
        text_cues(["day"], sources=sources)


def test_code_in_a_weights_file_is_never_run(save_model, tmp_path):
    class Code:
        def __reduce__(self):
            return shutil.copy, (__file__, str(tmp_path / "ran"))

    sources = save_model(dict.fromkeys(EKMAN, 0.5))
    (tmp_path / "model.safetensors").unlink()
    sys.modules["torch"].save({"weight": Code()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="Cannot load the emotion model"):
        text_cues(["day"], sources=sources)
    assert not (tmp_path / "ran").exists()


def test_a_hub_model_stays_at_its_commit(save_model, tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    (repository := tmp_path / "hub" / "models--some--emotions" / "refs").mkdir(parents=True)
    pinned = []
    for commit, probability in (("a" * 40, 0.2), ("b" * 40, 0.7)):
        save_model(dict.fromkeys(EKMAN, probability))
        snapshot = repository.with_name("snapshots") / commit
        shutil.copytree(tmp_path, snapshot, ignore=shutil.ignore_patterns("hub"))
        (repository / "main").write_text(commit)
        pinned.append(pinned_sources(Sources(aff="some/emotions")))
    assert [aff_cues("day", sources=own)["aff_joy"] for own in pinned] == pytest.approx([0.2, 0.7])
    assert cue_set(pinned[0]).endswith("+aff." + "a" * 12)
    older = pinned_sources(Sources(aff="some/emotions"), cue_set(pinned[0]))
    assert older.aff == "some/emotions@" + "a" * 12


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "affect_cues.text.aff_hub", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"affect-cues\[hub\]"):
        aff_cues("day", sources=Sources(aff="some/model"))
