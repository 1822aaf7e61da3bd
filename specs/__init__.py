"""The built-in theory: what self-supervised objectives guarantee, at every tensor size.

`masking`, `mae`, `jepa`, `vicreg`, `predictive_view` and `graph` restate the theorems of TorchLean
(lean-dojo/TorchLean, `NN/MLTheory/SelfSupervised`, MIT) under its names. `mask_weights`,
`collapse`, `paper_losses` and `patches` go beyond it.
"""
