"""The Spatial Edge-Augmented Convolution, and its Fourier encoding of positions."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.utils import scatter, softmax


class FourierPositions(nn.Module):
    """[Theta_r x_rest || sin(B^T x_pos) || cos(B^T x_pos)], with a fixed B ~ N(0, sigma^2).

    The position is the first two features. The result is 3 * `width` long.
    """

    waves: Tensor

    def __init__(self, features: int, width: int, sigma: float = 2 * math.pi) -> None:
        super().__init__()
        self.register_buffer("waves", sigma * torch.randn(2, width))
        self.rest = nn.Linear(features - 2, width, bias=False)

    def forward(self, nodes: Tensor) -> Tensor:
        angles = nodes[:, :1] * self.waves[0] + nodes[:, 1:2] * self.waves[1]
        return torch.cat([self.rest(nodes[:, 2:]), angles.sin(), angles.cos()], dim=-1)


class SEAConv(nn.Module):
    """Attention in which an edge shapes both its weight and its message.

        m_ij  = Theta_t x_j + gamma(e_ij)
        a_ij  = softmax over j in N(i) and i of <Theta_s x_i, m_ij> / sqrt(width)
        x_i' = mean over heads of sum_j a_ij m_ij

    x is Fourier-encoded first, and the self-loop's raw features e_ii are 0.
    """

    def __init__(
        self, features: int, width: int, edge_features: int, heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.shape, self.dropout = (heads, width), dropout
        self.encode = FourierPositions(features, width)
        self.receiver = nn.Linear(3 * width, heads * width, bias=False)
        self.sender = nn.Linear(3 * width, heads * width, bias=False)
        self.edge = nn.Linear(edge_features, heads * width)

    def forward(self, nodes: Tensor, edge_index: Tensor, edge_features: Tensor) -> Tensor:
        """`edge_index` [2, edges] runs from sender to receiver and has no self-loops."""
        count = len(nodes)
        loops = torch.arange(count, device=nodes.device).expand(2, -1)
        j, i = torch.cat([edge_index, loops], dim=1)
        encoded = self.encode(nodes)
        edges = self.edge(functional.pad(edge_features, (0, 0, 0, count)))
        messages = (self.sender(encoded).index_select(0, j) + edges).unflatten(1, self.shape)
        queries = self.receiver(encoded).index_select(0, i).unflatten(1, self.shape)
        scores = (queries * messages).sum(dim=-1) / math.sqrt(self.shape[1])
        attention = functional.dropout(
            softmax(scores, i, num_nodes=count), self.dropout, self.training
        )
        heard: Tensor = scatter(attention[..., None] * messages, i, dim_size=count)
        return heard.mean(dim=1)
