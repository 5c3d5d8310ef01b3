"""Celery, and the service's loops."""
