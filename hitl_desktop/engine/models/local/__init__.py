"""The built-in model's files and the process that runs them. It knows nothing of tools or banks."""
