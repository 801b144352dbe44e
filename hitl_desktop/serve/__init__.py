"""The front ends for other programs: the HTTP flow, and the bridge for outside agents."""
