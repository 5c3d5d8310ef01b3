"""What the stand-ins for GitLab and GitHub share."""
