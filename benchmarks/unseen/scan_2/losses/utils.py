"""Helpers shared by the objectives."""

from torch import nn


def reduce_by(values, reduction="mean"):
    if reduction == "none":
        return values
    return values.mean() if reduction == "mean" else values.sum()


def set_requires_grad(module: nn.Module, flag: bool) -> None:
    for parameter in module.parameters():
        parameter.requires_grad_(flag)


def format_logs(logs: dict) -> str:
    return " ".join(f"{key}={value:.4f}" for key, value in sorted(logs.items()))
