"""Trains the built-in `aff` model on GoEmotions (Demszky et al., 2020) and packs it as ONNX.

    python train_aff.py GOEMOTIONS WORK [--test]

GOEMOTIONS holds train.tsv, dev.tsv, test.tsv, emotions.txt and ekman_mapping.json. WORK keeps the
full-precision weights; if they are there already, only the packing is done again. The packed
model replaces the one in the installed package, so install that with `pip install -e`.

It needs torch, transformers, onnx and onnxscript, and about 18 minutes of one Zen 5 core. With
7-bit layers and 4-bit word vectors the model takes 16.7 MB. Expect close figures rather than the
same file, as the shipped weights were trained with a shorter form of the cleaning and a few other
emoji words.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import onnx
import torch
from affect_cues import clean_text, text_cues
from affect_cues.text.aff_builtin import MODEL
from affect_cues.text.aff_classifier import EMOTIONS, MAX_TOKENS
from affect_cues.text.emojis import spell_emoji
from affect_cues.text.english import VOCABULARY
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file, save_file
from sklearn.cluster import KMeans
from sklearn.metrics import f1_score
from tokenizers import BertWordPieceTokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as bce
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

BASE = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS, BATCH, LEARNING_RATE = 3, 48, 1.5e-4
FINE_WEIGHT = 2.0  # of the loss on the 28 fine labels


class PackedEmbedding(nn.Module):
    """Frozen word vectors at 4 bits a value: each byte picks one of 256 pairs of values.

    The vectors are packed before training, so the layers above learn to read them as shipped.
    """

    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        centre = vectors.mean(0)
        scales = (vectors - centre).std(1, keepdims=True)
        pairs = ((vectors - centre) / scales).reshape(-1, 2)
        book = KMeans(256, n_init=1, max_iter=30, random_state=0).fit(pairs[::53])
        codes = book.predict(pairs).astype(np.uint8).reshape(len(vectors), -1)
        self.register_buffer("centre", torch.from_numpy(centre))
        self.register_buffer("scales", torch.from_numpy(scales))
        self.register_buffer("book", torch.from_numpy(book.cluster_centers_))
        self.register_buffer("codes", torch.from_numpy(codes))

    def forward(self, ids: Tensor) -> Tensor:
        return self.book[self.codes[ids].long()].flatten(-2) * self.scales[ids] + self.centre


class Classifier(nn.Module):
    """MiniLM, a mean over the tokens, and logits for the 7 Ekman and the 28 fine labels."""

    def __init__(self, kept_ids: list[int]) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            BASE, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        vectors = self.encoder.get_input_embeddings().weight.detach().numpy()
        self.encoder.set_input_embeddings(PackedEmbedding(vectors[kept_ids]))
        self.head = nn.Linear(vectors.shape[1], len(EMOTIONS) + 28)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


def english_vocabulary() -> dict[str, int]:
    """The base model's tokens and ids, in order, less the unused and the non-ASCII ones."""
    ids = AutoTokenizer.from_pretrained(BASE).get_vocab()
    return {t: ids[t] for t in sorted(ids, key=ids.get) if t.isascii() and "[unused" not in t}


def read_split(folder: Path, split: str) -> tuple[list[str], np.ndarray]:
    """The texts, and their labels as 0 and 1: 7 Ekman columns, then 28 fine ones."""
    fine = (folder / "emotions.txt").read_text("utf-8").split()
    groups = json.loads((folder / "ekman_mapping.json").read_text("utf-8"))
    groups["neutral"] = ["neutral"]
    lines = (folder / f"{split}.tsv").read_text("utf-8").strip().split("\n")
    texts, labels = [], []
    for text, numbers, _ in (line.split("\t") for line in lines):
        names = {fine[int(number)] for number in numbers.split(",")}
        texts.append(text)
        labels.append([bool(names & set(groups[e])) for e in EMOTIONS] + [n in names for n in fine])
    return texts, np.array(labels, np.float32)


def batches(rows: list[Tensor], rng: np.random.Generator) -> list[np.ndarray]:
    """Row numbers in shuffled batches of about one length, so that little is padding."""
    order = np.argsort([len(row) + 2 * rng.random() for row in rows])
    chunks = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    return [chunks[i] for i in rng.permutation(len(chunks))]


def logits_of(model: nn.Module, rows: list[Tensor], batch: np.ndarray) -> Tensor:
    ids = nn.utils.rnn.pad_sequence([rows[i] for i in batch], batch_first=True)
    with torch.autocast("cpu", torch.bfloat16):
        return model(ids, (ids != 0).long()).float()


def train(model: Classifier, data: Path) -> None:
    tokenizer = BertWordPieceTokenizer(str(VOCABULARY))
    tokenizer.enable_truncation(MAX_TOKENS)
    splits = []
    for texts, labels in (read_split(data, "train"), read_split(data, "dev")):
        rows = [torch.tensor(tokenizer.encode(spell_emoji(clean_text(t))).ids) for t in texts]
        splits.append((rows, torch.from_numpy(labels)))
    (rows, labels), (dev_rows, dev_labels) = splits

    rng = np.random.default_rng(0)
    steps = EPOCHS * -(-len(rows) // BATCH)
    model.head.bias.data = labels.mean(0).logit()
    optimizer = torch.optim.AdamW(
        [{"params": model.encoder.parameters()}, {"params": model.head.parameters(), "lr": 2e-3}],
        lr=LEARNING_RATE,
        fused=True,
    )
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.96))
    model.train()
    for epoch in range(EPOCHS):
        for step, batch in enumerate(batches(rows, rng)):
            loss = bce(logits_of(model, rows, batch), labels[batch], reduction="none")
            (loss[:, :7].mean() + FINE_WEIGHT * loss[:, 7:].mean()).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            if step % 20 == 0:
                average.update_parameters(model)
            if step % 100 == 0:
                print(epoch, step, f"{loss[:, :7].mean():.3f} {time.process_time():.0f} s")
        dev_batches = batches(dev_rows, rng)
        with torch.no_grad():
            logits = torch.cat([logits_of(average, dev_rows, batch) for batch in dev_batches])
        truth = dev_labels[np.concatenate(dev_batches), :7]
        for cut in (0.3, 0.4, 0.5):
            score = f1_score(truth, logits[:, :7].sigmoid() > cut, average="macro")
            print(f"epoch {epoch + 1}: dev macro-F1 {score:.4f} at {cut}")
    model.load_state_dict(average.module.state_dict())


class OneText(nn.Module):
    """The classifier as it ships: the ids of one text in, 7 probabilities out."""

    def __init__(self, model: Classifier) -> None:
        super().__init__()
        embeddings = model.encoder.embeddings
        self.words, self.norm = embeddings.word_embeddings, embeddings.LayerNorm
        places = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        self.places = nn.Parameter(places[:MAX_TOKENS].detach().clone())
        self.layers, self.head = model.encoder.encoder, model.head

    def forward(self, ids: Tensor) -> Tensor:
        states = self.norm(self.words(ids) + self.places[: ids.shape[1]])
        pooled = self.layers(states).last_hidden_state.mean(1)
        return self.head(pooled)[:, : len(EMOTIONS)].sigmoid()


def pack(model: Classifier, work: Path) -> None:
    model.encoder.set_attn_implementation("eager")
    graph = torch.onnx.export(
        OneText(model).eval(),
        (torch.ones(1, 9, dtype=torch.long),),
        input_names=["ids"],
        dynamic_shapes=[{1: torch.export.Dim("tokens", max=MAX_TOKENS)}],
        opset_version=18,
    ).model_proto
    for node in graph.graph.node:
        node.ClearField("metadata_props")  # stack traces, with this machine's paths
    graph.graph.ClearField("metadata_props")
    graph.graph.ClearField("value_info")
    onnx.save(graph, work / "full.onnx")
    # 7-bit weights: with all 8, sums of products overflow on processors that have only AVX2.
    quantize_dynamic(
        work / "full.onnx",
        MODEL,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
    )


def report(data: Path, splits: list[str]) -> None:
    """Print the packed model's F1 at 0.5, and at one threshold per emotion chosen on dev."""
    for split in splits:
        texts, labels = read_split(data, split)
        scores = text_cues(texts, groups=["aff"]).filter(like="aff_").to_numpy()
        truth = labels[:, : len(EMOTIONS)]
        if split == "dev":
            grid = np.arange(0.2, 0.61, 0.05)
            chosen = grid[np.argmax([f1_score(truth, scores > t, average=None) for t in grid], 0)]
            print(EMOTIONS, "thresholds", chosen.round(2))
        for name, thresholds in (("0.5", 0.5), ("the thresholds", chosen)):
            f1 = f1_score(truth, scores > thresholds, average=None)
            print(f"{split} at {name}: macro-F1 {f1.mean():.4f}, per emotion {f1.round(3)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goemotions", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--test", action="store_true", help="also score the test split")
    args = parser.parse_args()
    torch.manual_seed(0)
    tokens = english_vocabulary()
    VOCABULARY.write_text("".join(f"{token}\n" for token in tokens), "utf-8", newline="\n")
    model = Classifier(list(tokens.values()))
    args.work.mkdir(parents=True, exist_ok=True)
    checkpoint = args.work / "aff.safetensors"
    if not checkpoint.exists():
        train(model, args.goemotions)
        save_file(model.state_dict(), checkpoint)
    model.load_state_dict(load_file(checkpoint))
    pack(model, args.work)
    report(args.goemotions, ["dev", "test"] if args.test else ["dev"])


if __name__ == "__main__":
    main()
