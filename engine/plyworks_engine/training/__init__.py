"""Self-play, and fitting a network to it. The cluster's training job deals these out."""
