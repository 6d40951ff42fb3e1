"""DC²F where a model had `torch.cat`, on made-up features."""

import torch
from cogsent_layers import DC2F, anneal
from torch import nn


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.fuse = DC2F(32, heads=4, text_dim=12, image_dim=20)
        self.head = nn.Linear(32, 2)

    def forward(self, text, image):
        return self.head(self.fuse(text, image))


torch.manual_seed(0)
text, image = torch.randn(2200, 12), torch.randn(2200, 20)
labels = (text[:, 0] + image[:, 0] > 0).long()

model = Classifier()
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
for epoch in range(3):
    anneal(model, epoch)
    for batch in torch.randperm(2000).split(64):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(text[batch], image[batch]), labels[batch]).backward()
        optimizer.step()

model.eval()
with torch.no_grad():
    accuracy = (model(text[2000:], image[2000:]).argmax(1) == labels[2000:]).float().mean()
print(f"held-out accuracy: {accuracy:.0%}")
