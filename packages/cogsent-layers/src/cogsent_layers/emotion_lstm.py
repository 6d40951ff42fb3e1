"""The BiLSTM (eq. 9) and the emotion attention that follows it."""

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import Factory, check_positive, check_tokens, token_mask
from cogsent_layers._masking import masked_softmax, zero_padding


class EmotionLSTM(nn.Module):
    """A BiLSTM whose states are weighted by additive attention.

    It has the limits of `nn.LSTM`: `torch.compile` breaks the graph there, and fp16 autocast fails
    on a CPU without fp16 arithmetic.

    Args:
        input_dim: The width of the tokens that come in.
        hidden: The width of the LSTM in each direction.
        dim: The width of the sequence that goes out.

    >>> sequence, summary = EmotionLSTM(48, 16, 64)(torch.randn(2, 9, 48))
    >>> sequence.shape, summary.shape
    (torch.Size([2, 9, 64]), torch.Size([2, 32]))
    """

    def __init__(
        self,
        input_dim: int,
        hidden: int,
        dim: int,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(input_dim=input_dim, hidden=hidden, dim=dim)
        factory = Factory(device=device, dtype=dtype)
        # Two one-way LSTMs need no packed sequence, which rules out oneDNN and syncs a GPU.
        self.forwards = nn.LSTM(input_dim, hidden, batch_first=True, **factory)
        self.backwards = nn.LSTM(input_dim, hidden, batch_first=True, **factory)
        self.score = nn.Sequential(
            nn.Linear(2 * hidden, hidden, **factory),
            nn.Tanh(),
            nn.Linear(hidden, 1, bias=False, **factory),
        )
        self.projection = nn.Linear(2 * hidden, dim, **factory)

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Weigh each token in its context.

        Args:
            tokens: (B, L, input_dim).
            mask: (B, L), True or 1 for real tokens. Padding may stand anywhere.

        Returns:
            The weighted states, (B, L, dim) and zero at padding, and their sum, (B, 2 * hidden).
        """
        check_tokens("tokens", tokens, None, self.forwards.input_size)
        mask = token_mask("mask", mask, tokens)
        tokens = zero_padding(tokens, mask)

        # eq. 9. Each direction reads the real tokens first, so padding reaches none of them.
        rank = mask.cumsum(1)
        count = rank[:, -1:]
        last = count + (~mask).cumsum(1) - 1
        ahead = _read_in_order(self.forwards, tokens, torch.where(mask, rank - 1, last))
        back = _read_in_order(self.backwards, tokens, torch.where(mask, count - rank, last))
        states = torch.cat([ahead, back], dim=-1)

        weighted = states * masked_softmax(self.score(states).squeeze(-1), mask).unsqueeze(-1)
        # Times the count, so that states do not shrink as a text grows.
        sequence = self.projection(weighted * count.unsqueeze(-1))
        return zero_padding(sequence, mask), weighted.sum(1)


def _read_in_order(lstm: nn.LSTM, tokens: Tensor, steps: Tensor) -> Tensor:
    """Read token `l` of row `b` at step `steps[b, l]`, and put its state in the token's place."""
    rows = torch.arange(tokens.shape[0], device=tokens.device).unsqueeze(1)
    states, _ = lstm(tokens[rows, steps.argsort(1)])
    return states[rows, steps]
