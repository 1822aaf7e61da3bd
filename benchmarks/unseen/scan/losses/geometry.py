import torch
import torch.nn.functional as F
from torch import Tensor, nn


def chamfer_distance(x: Tensor, y: Tensor) -> Tensor:
    """Two-sided Chamfer distance between point clouds (B, N, 3) and (B, M, 3)."""
    d = (x[:, :, None] - y[:, None]).pow(2).sum(-1)
    return (d.min(dim=2).values.mean(1) + d.min(dim=1).values.mean(1)).mean()


def gaze_angular_loss(pred, gt):
    """Mean angle in degrees between (B, 3) gaze directions."""
    cos = (F.normalize(pred, dim=-1) * F.normalize(gt, dim=-1)).sum(-1)
    return torch.rad2deg(torch.acos(cos.clamp(-1.0, 1.0))).mean()


class PoseLoss(nn.Module):
    """Camera pose regression with learned task weights (Kendall and Cipolla, 2017).

    A pose is a row of a (B, 7) tensor: a translation, then a quaternion.
    """

    def __init__(self, sx: float = 0.0, sq: float = -3.0):
        super().__init__()
        self.sx = nn.Parameter(torch.tensor(sx))
        self.sq = nn.Parameter(torch.tensor(sq))

    def forward(self, pred: Tensor, target: Tensor) -> Tensor:
        t_loss = F.l1_loss(pred[:, :3], target[:, :3])
        q_loss = F.l1_loss(F.normalize(pred[:, 3:], dim=1, eps=1e-6), target[:, 3:])
        return torch.exp(-self.sx) * t_loss + self.sx + torch.exp(-self.sq) * q_loss + self.sq


def _to_center(boxes):
    boxes[:, 2:] -= boxes[:, :2]
    boxes[:, :2] += boxes[:, 2:] / 2
    return boxes


def box_regression_loss(pred_boxes, gt_boxes, beta=1 / 9):
    """pred_boxes: (N, 4) as cx, cy, w, h. gt_boxes: (N, 4) as x1, y1, x2, y2."""
    with torch.no_grad():
        target = _to_center(gt_boxes)
    return F.smooth_l1_loss(pred_boxes, target, beta=beta, reduction="sum") / len(pred_boxes)


def temporal_iou_loss(pred, gt, eps=1e-6):
    """1 - IoU of (N, 2) segments, each a start and an end."""
    inter = (torch.min(pred[:, 1], gt[:, 1]) - torch.max(pred[:, 0], gt[:, 0])).clamp(min=0)
    len_pred = (pred[:, 1] - pred[:, 0]).clamp(min=0)
    len_gt = (gt[:, 1] - gt[:, 0]).clamp(min=0)
    union = (len_pred + len_gt - inter).clamp(min=eps)
    return (1 - inter / union).mean()


class SILogLoss(nn.Module):
    def __init__(self, lambd=0.5):
        super().__init__()
        self.lambd = lambd

    def forward(self, pred_log_depth, gt_log_depth):
        g = pred_log_depth - gt_log_depth
        return 10 * torch.sqrt((g**2).mean() - self.lambd * g.mean() ** 2)
