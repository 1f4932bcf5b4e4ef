"""PyTorch's tensors on a side stream of the GPU, with no copy and no synchronization."""

import sumac
import torch

space = sumac.Space(sumac.Mesh.box((16, 16, 16)), degree=3)
mass = sumac.Operator(space, "mass", device="cuda")
with torch.cuda.stream(torch.cuda.Stream()):
    x = torch.ones(space.unknowns, dtype=torch.float64, device="cuda")
    volume = x.dot(mass @ x).item()

assert abs(volume - 1) < 1e-12
