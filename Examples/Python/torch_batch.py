"""Scores a batch of predicted flows against the true ones, where the tensors lie.

python torch_batch.py
"""

import eddyline
import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
count = 64
x = torch.arange(count, device=device) * 2 * torch.pi / count
y = x[:, None]
vortices = torch.stack([x.sin() * y.cos(), -x.cos() * y.sin()])
truth = torch.arange(1, 9, device=device)[:, None, None, None] * vortices  # (batch, 2, y, x)
prediction = truth + 0.1 * torch.stack([(3 * x).sin() + 0 * y, 0 * x + (3 * x).cos() + 0 * y])

error = eddyline.Grid({"u": (prediction - truth).detach()}, "bcyx", spacing=2 * torch.pi / count)
results = eddyline.vortex(
    error, quantities=["Normal Vorticity", "Divergence"], periodic=True, order=8
)
for name, values in results.items():  # Tensors of the shape (batch, y, x), on the same device.
    print(f"{name}:", *(f"{value:.4f}" for value in values.square().mean((1, 2)).sqrt()))
