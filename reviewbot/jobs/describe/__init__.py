"""The job that writes a description of a change."""
