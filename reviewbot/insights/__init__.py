"""Evaluation, reports, experiments and audits."""
