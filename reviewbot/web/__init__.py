"""The webhook, health, metrics and the dashboard."""
