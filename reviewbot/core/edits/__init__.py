"""A model's edits to the head: checked, then written as a one-click fix or a patch."""
