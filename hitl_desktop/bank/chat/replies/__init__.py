"""Words results and choices, so that no model has to repeat a figure."""
