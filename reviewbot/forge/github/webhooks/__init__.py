"""Registers GitHub's webhooks, and reads their deliveries."""
