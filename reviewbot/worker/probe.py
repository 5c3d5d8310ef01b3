"""A container's health check: `python -m reviewbot.worker.probe` succeeds while a worker on this host is alive."""

import os
import socket
import sys

from reviewbot.store.database import Database
from reviewbot.store.scheduling.workers import alive

if __name__ == "__main__":
    workers = alive(Database(os.environ["REVIEWBOT_DATABASE_URL"]))
    # A worker is named by its host and its process id.
    sys.exit(socket.gethostname() not in {worker.name.rpartition("-")[0] for worker in workers})
