"""What planner and workers agree on in a job of games: who plays which, from where, stored how."""
