"""A self-hosted AI code reviewer for GitLab and GitHub."""

__version__ = "0.2.0"
