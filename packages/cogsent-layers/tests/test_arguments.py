import re

import pytest
import torch
from cogsent_layers import DC2F, IGCR, CueTokens, EmotionLSTM, anneal
from torch import ones, zeros

BAD_CONSTRUCTORS = {
    "dim (10) must be divisible by heads (4)": lambda: DC2F(10, 4),
    "heads must be positive": lambda: IGCR(8, 0),
    "image_dim must be positive": lambda: DC2F(8, 2, image_dim=0),
    "modalities must be two or more": lambda: DC2F(8, 2, modalities=1),
    "either in modalities, or as text_dim": lambda: DC2F(8, 2, modalities=[3, 4], text_dim=3),
    "rational_dim must be positive": lambda: IGCR(8, 2, rational_dim=-1),
    "mode must be one of ('adaptive', ": lambda: DC2F(8, 2, mode="soft"),
    "mode must be one of ('intuition_guided', ": lambda: IGCR(8, 2, mode="forward"),
    "threshold must lie between": lambda: DC2F(8, 2, threshold=1),
    "min_temperature must be positive": lambda: DC2F(8, 2, min_temperature=0),
    "at most initial_temperature (0.1)": lambda: DC2F(8, 2, initial_temperature=0.1),
    "temperature_decay must lie in": lambda: DC2F(8, 2, temperature_decay=1.1),
    "sizes must hold one or more": lambda: CueTokens([], 8),
    "hidden must be positive": lambda: EmotionLSTM(4, 0, 4),
    "epoch must be 0 or more": lambda: anneal(DC2F(8, 2), -1),
}

dc2f, igcr = DC2F(8, 2, image_dim=6), IGCR(8, 2)
text, image, tokens = zeros(2, 8), zeros(2, 6), zeros(2, 3, 8)

BAD_CALLS = {
    "text must have shape (batch, width=8), got (8,)": lambda: dc2f(text[0], image),
    "image must have shape (batch=2, length, width=6)": lambda: dc2f(text, tokens),
    "fuses 2 modalities, got 3; build it with modalities=3": lambda: dc2f([text] * 3),
    "with modalities=3 and pass them as one list": lambda: dc2f(text, image, image),
    "pass present= and masks= by name": lambda: dc2f([text, image], ones(2, 2).bool()),
    "pass the modalities as a list": lambda: dc2f({"text": text, "image": image}),
    "fuses 3 modalities, got 2": lambda: DC2F(8, 2, modalities=3)(text, text),
    "modality 2 must have shape": lambda: DC2F(8, 2, modalities=3)([text, text, image]),
    "masks must be a list of 2": lambda: dc2f(tokens, image, masks=ones(2, 3).bool()),
    "the mask of text must have shape (batch=2, length=3)": lambda: dc2f(
        tokens, image, masks=[ones(2, 4).bool(), None]
    ),
    "image must have shape (batch=2, width=6), got (2, 8)": lambda: dc2f(text, text),
    "image must have shape (batch=2, width=6), got (1, 6)": lambda: dc2f(text, image[:1]),
    "image must be a tensor, got NoneType": lambda: dc2f(text, None),
    "present must have shape (batch=2, modalities=2)": lambda: dc2f(text, image, ones(2).bool()),
    "intuitive must have shape (batch, length, width=8)": lambda: igcr(text, tokens),
    "rational must have shape (batch=2, length, width=8)": lambda: igcr(tokens, tokens[:1]),
    "rational must have at least one token": lambda: igcr(tokens, tokens[:, :0]),
    "mask must have shape (batch=2, length=3)": lambda: igcr(tokens, tokens, ones(2, 4).bool()),
    "mask must be bool or integer": lambda: igcr(tokens, tokens, zeros(2, 3)),
    "cues must have shape (batch, width=5)": lambda: CueTokens([2, 3], 4)(text),
    "tokens must have shape (batch, length, width=4)": lambda: EmotionLSTM(4, 2, 4)(tokens),
}


@pytest.mark.parametrize(("message", "call"), (BAD_CONSTRUCTORS | BAD_CALLS).items())
def test_an_error_names_the_argument(message, call):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        call()


def test_an_integer_mask_is_read_as_a_boolean_one(build, inputs_for):
    layer = build()
    *inputs, mask = inputs_for(layer)
    assert torch.equal(layer(*inputs, mask.long()), layer(*inputs, mask))


def test_device_and_dtype_reach_every_tensor(variants):
    factory = {"device": "meta", "dtype": torch.float16}
    layers = [build(**factory) for build in variants.values()]
    model = torch.nn.ModuleList(
        [*layers, CueTokens([2, 3], 4, **factory), EmotionLSTM(4, 2, 4, **factory)]
    )
    assert all(tensor.is_meta for tensor in model.state_dict().values())
    assert {parameter.dtype for parameter in model.parameters()} == {torch.float16}


@pytest.mark.parametrize("name", ["igcr-intuition_guided", "dc2f-adaptive"])
def test_dropout_acts_in_training_alone(variants, inputs_for, name):
    layer = variants[name](dropout=0.5)
    inputs = inputs_for(layer)
    assert not torch.equal(layer.train()(*inputs), layer(*inputs))
    assert torch.equal(layer.eval()(*inputs), layer(*inputs))
