"""The Muon optimiser (Jordan et al., 2024). PyTorch's own works in bfloat16, which is 20 times slower on most CPUs."""

import torch
from torch import Tensor


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near to 1, by five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, matrices: list[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 0.05)
            # The factor makes a step as large as one of AdamW's, so that the two share a rate.
            change = orthogonal(matrix.grad.lerp(momentum, 0.95)) * 0.2 * max(matrix.shape) ** 0.5
            matrix.data -= group["lr"] * (change + group["weight_decay"] * matrix.data)
