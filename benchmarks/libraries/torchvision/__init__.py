"""A stand-in for torchvision, which lightly imports but its losses here never call."""
