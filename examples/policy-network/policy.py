"""A policy network with one hidden layer, in NumPy alone.

`python policy.py rows-*.npz` trains it on exported shards. `policy:Player` then plays with it.
"""

import sys

import numpy as np

HIDDEN, EPOCHS, BATCH, RATE = 128, 6, 256, 0.004
TEMPERATURE = 300  # A move that scores this much less than the best is wanted a third as often.
WEIGHTS = "policy.npz"


def softmax(logits, allowed):
    logits = np.where(allowed, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def forward(net, inputs, legal):
    """Returns the hidden layer, and each action's probability."""
    hidden = np.maximum(inputs @ net["w1"] + net["b1"], 0)
    return hidden, softmax(hidden @ net["w2"] + net["b2"], legal)


def gradients(net, inputs, legal, values):
    """Of the cross-entropy between the network's policy and one made from the search's values."""
    hidden, policy = forward(net, inputs, legal)
    outer = (policy - softmax(values / TEMPERATURE, ~np.isnan(values))) / len(inputs)
    inner = outer @ net["w2"].T * (hidden > 0)
    return {"w1": inputs.T @ inner, "b1": inner.sum(0), "w2": hidden.T @ outer, "b2": outer.sum(0)}


def batches(paths, random):
    """Only one shard is in memory at a time."""
    for path in random.permutation(paths):
        with np.load(path) as shard:
            seen, legal, values = shard["observation"], shard["legal"], shard["values"]
        searched = random.permutation(np.flatnonzero(~np.isnan(values).all(axis=1)))
        for first in range(0, len(searched), BATCH):
            rows = searched[first : first + BATCH]
            yield seen[rows].reshape(len(rows), -1).astype(np.float32), legal[rows], values[rows]


def train(paths, seed=1):
    random = np.random.default_rng(seed)
    inputs, legal, _ = next(batches(paths, random))
    features, actions = inputs.shape[1], legal.shape[1]
    shapes = {"w1": (features, HIDDEN), "b1": HIDDEN, "w2": (HIDDEN, actions), "b2": actions}
    net = {name: 0.05 * random.standard_normal(it, np.float32) for name, it in shapes.items()}
    squares = dict.fromkeys(net, 1e-6)
    for rate in np.linspace(RATE, 0, EPOCHS, endpoint=False).tolist():
        for batch in batches(paths, random):
            for name, gradient in gradients(net, *batch).items():  # This is RMSProp.
                squares[name] = 0.99 * squares[name] + 0.01 * gradient**2
                net[name] -= rate * gradient / (np.sqrt(squares[name]) + 1e-8)
    return net


class Player:
    def __init__(self):
        self.net = dict(np.load(WEIGHTS))

    def __call__(self, position):
        _, policy = forward(self.net, position.observation().reshape(1, -1), position.legal_mask())
        return position.move_of(policy.argmax())


if __name__ == "__main__":
    np.savez(WEIGHTS, **train(sys.argv[1:]))
