"""Keeps the user's own credentials and servers out of a run against the stand-ins."""

import os

from reviewbot.core.models.providers import VARIABLE_PREFIXES

USERS_OWN_PREFIXES = (*VARIABLE_PREFIXES, "GITLAB_", "GITHUB_", "GH_", "REVIEWBOT_", "CI_", "CELERY_")
# Without it, a stand-in's token could go to github.com.
NO_REAL_GITHUB = {"GITHUB_URL": "http://127.0.0.1:9"}
NO_CREDENTIAL_SEARCH = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "NO_GCE_CHECK": "true",
    "CLOUDSDK_CONFIG": os.devnull,
}
