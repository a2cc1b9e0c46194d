"""The NNUE-style evaluation network: its architecture, and its integer inference."""
