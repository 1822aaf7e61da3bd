"""Time series and time-to-event models."""

import math

import torch
import torch.nn.functional as F
from torch import nn


class QuantileLoss(nn.Module):
    def __init__(self, quantiles=(0.1, 0.5, 0.9)):
        super().__init__()
        self.register_buffer("quantiles", torch.tensor(quantiles))

    def forward(self, forecast, target):
        """forecast: (batch, horizon, 3), one column per quantile; target: (batch, horizon)."""
        err = target.unsqueeze(-1) - forecast
        return torch.maximum(self.quantiles * err, (self.quantiles - 1) * err).mean()


def smape(y_pred, y_true):
    """Symmetric mean absolute percentage error, as in the M4 competition."""
    return 200 * ((y_pred - y_true).abs() / (y_pred.abs() + y_true.abs())).mean()


def cox_partial_nll(
    log_hazard: torch.Tensor, durations: torch.Tensor, event_mask: torch.Tensor
) -> torch.Tensor:
    """Negative partial log-likelihood of the Cox model, per observed event.

    Parameters
    ----------
    log_hazard : (n,) output of the network.
    durations : (n,) time until the event or censoring.
    event_mask : (n,) bool, True where the event was observed.
    """
    order = durations.argsort(descending=True)
    log_h = log_hazard[order]
    events = event_mask[order].to(log_h.dtype)
    log_risk = torch.logcumsumexp(log_h, dim=0)
    return -((log_h - log_risk) * events).sum() / events.sum().clamp(min=1)


def gaussian_crps(mu, raw_scale, y):
    """Closed-form CRPS of a normal forecast (Gneiting and Raftery, 2007)."""
    sigma = F.softplus(raw_scale) + 1e-3
    z = (y - mu) / sigma
    pdf = torch.exp(-0.5 * z**2) / math.sqrt(2 * math.pi)
    crps = sigma * (z * torch.erf(z / math.sqrt(2)) + 2 * pdf - 1 / math.sqrt(math.pi))
    return crps.mean()


def gumbel_nll(loc, log_scale, peak):
    # annual maxima of river discharge
    z = (peak - loc) * torch.exp(-log_scale)
    return (log_scale + z + torch.exp(-z)).mean()


def discounted_mae(pred, target, weights, decay=0.95):
    """Weighted MAE in which later steps count less. All inputs are (batch, horizon)."""
    steps = torch.arange(pred.shape[1], device=pred.device)
    w = weights.detach().float()
    w *= decay**steps
    return (w * (pred - target).abs()).mean()
