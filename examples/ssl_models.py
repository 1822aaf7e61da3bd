"""Two self-supervised models, written as a training repository would have them."""

import copy

import torch
import torch.nn.functional as F
from torch import nn


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        normed = self.norm1(x)
        x = x + self.attention(normed, normed, normed, need_weights=False)[0]
        return x + self.mlp(self.norm2(x))


def take(tokens, indices):
    return tokens.gather(1, indices.unsqueeze(-1).expand(-1, -1, tokens.shape[-1]))


class MaskedAutoencoder(nn.Module):
    def __init__(self, rows, columns, side=4, width=16, heads=2, mask_ratio=0.75):
        super().__init__()
        self.side, self.mask_ratio = side, mask_ratio
        self.embed = nn.Linear(side * side, width)
        self.position = nn.Parameter(0.02 * torch.randn(1, rows * columns, width))
        self.mask_token = nn.Parameter(torch.zeros(1, 1, width))
        self.encoder, self.decoder = Block(width, heads), Block(width, heads)
        self.head = nn.Linear(width, side * side)

    def patchify(self, images):
        batch, height, width = images.shape
        rows, columns = height // self.side, width // self.side
        grid = images.reshape(batch, rows, self.side, columns, self.side)
        return torch.einsum("bhpwq->bhwpq", grid).reshape(batch, rows * columns, self.side**2)

    def random_masking(self, tokens):
        """The kept tokens, a mask that is 1 where a token is hidden, and the way back."""
        batch, length, _ = tokens.shape
        kept = int(length * (1 - self.mask_ratio))
        shuffle = torch.rand(batch, length).argsort(dim=1)
        restore = shuffle.argsort(dim=1)
        mask = torch.ones(batch, length)
        mask[:, :kept] = 0
        return take(tokens, shuffle[:, :kept]), mask.gather(1, restore), restore

    def forward(self, images):
        patches = self.patchify(images)
        visible, mask, restore = self.random_masking(self.embed(patches) + self.position)
        latent = self.encoder(visible)
        blanks = self.mask_token.expand(len(images), restore.shape[1] - latent.shape[1], -1)
        tokens = take(torch.cat([latent, blanks], dim=1), restore)
        pred = self.head(self.decoder(tokens + self.position))
        return self.loss(patches, pred, mask), pred, mask

    def loss(self, patches, pred, mask):
        errors = (pred - patches).square().mean(dim=-1)
        return (errors * mask).sum() / mask.sum()


class Encoder(nn.Module):
    def __init__(self, features, width, heads):
        super().__init__()
        self.embed, self.block = nn.Linear(features, width), Block(width, heads)

    def forward(self, patches):
        return self.block(self.embed(patches))


class JEPA(nn.Module):
    def __init__(self, features, width=16, heads=2):
        super().__init__()
        self.encoder = Encoder(features, width, heads)
        self.teacher = copy.deepcopy(self.encoder)
        self.predictor = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, patches, context, targets):
        with torch.no_grad():
            goal = take(self.teacher(patches), targets)
        summary = self.encoder(take(patches, context)).mean(dim=1, keepdim=True)
        return F.smooth_l1_loss(self.predictor(summary).expand_as(goal), goal)

    @torch.no_grad()
    def update_teacher(self, momentum):
        for ours, theirs in zip(self.teacher.parameters(), self.encoder.parameters()):
            ours.mul_(momentum).add_(theirs, alpha=1 - momentum)
