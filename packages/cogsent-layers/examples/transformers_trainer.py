"""DC²F in a transformers model under `Trainer`, with a tiny random BERT and made-up posts.

Needs `pip install transformers accelerate`.
"""

from tempfile import TemporaryDirectory

import torch
from cogsent_layers import DC2F, anneal
from torch import nn
from transformers import (
    BertConfig,
    BertModel,
    BertPreTrainedModel,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)


class BertWithPictures(BertPreTrainedModel):
    def __init__(self, config):
        super().__init__(config)
        self.bert = BertModel(config, add_pooling_layer=False)
        self.fuse = DC2F(config.hidden_size, heads=4, image_dim=config.image_dim)
        self.head = nn.Linear(config.hidden_size, config.num_labels)
        self.post_init()

    def forward(self, input_ids, image, attention_mask=None, labels=None):
        text = self.bert(input_ids, attention_mask).last_hidden_state[:, 0]
        logits = self.head(self.fuse(text, image))
        if labels is None:
            return {"logits": logits}
        return {"loss": nn.functional.cross_entropy(logits, labels), "logits": logits}


class Annealing(TrainerCallback):
    def on_epoch_begin(self, args, state, control, model, **kwargs):
        anneal(model, int(state.epoch))


torch.manual_seed(0)
posts = [
    {"input_ids": ids, "image": image, "labels": int(ids[0] == 1 or image[0] > 0.5)}
    for ids, image in zip(torch.randint(1, 4, (712, 6)), torch.randn(712, 8), strict=True)
]
config = BertConfig(
    vocab_size=4,
    hidden_size=32,
    num_hidden_layers=1,
    num_attention_heads=4,
    intermediate_size=64,
    image_dim=8,
)

with TemporaryDirectory() as folder:
    arguments = TrainingArguments(
        folder, per_device_train_batch_size=32, learning_rate=1e-2, report_to="none"
    )
    trainer = Trainer(
        BertWithPictures(config), arguments, train_dataset=posts[:512], callbacks=[Annealing()]
    )
    trainer.train()
    logits, labels, _ = trainer.predict(posts[512:])
    trainer.save_model()
    reloaded = BertWithPictures.from_pretrained(folder)

accuracy = (logits.argmax(1) == labels).mean()
print(f"held-out accuracy: {accuracy:.0%}, temperature: {reloaded.fuse.temperature:.2f}")
