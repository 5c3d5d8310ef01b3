"""The answer to a request while the database is away."""

import logging

from fastapi import HTTPException, Request

log = logging.getLogger(__name__)


def outage(request: Request, error: Exception) -> HTTPException:
    # The cause names the database's host, so only the log gets it.
    log.warning("%s was refused. %s", request.url.path, error)
    return HTTPException(503, "The database cannot be used. The service's log says why.")
