"""The description that reviewbot writes when it is asked to."""
