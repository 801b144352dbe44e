"""Sources that bring statements by themselves. Each yields plain rows, and can do nothing else."""
