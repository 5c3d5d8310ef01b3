"""Loopback stand-ins for GitLab and the Messages API."""
