"""The demo's sample merge request, and the model's recorded answers to it."""
