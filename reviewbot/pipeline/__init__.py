"""The steps of a job, as plain functions."""
