import base64
import re


def unsigned(body):
    """As release 0.1 wrote it."""

    def cut(found):
        return base64.b64encode(base64.b64decode(found[0]).rpartition(b"signed")[0]).decode()

    return re.sub(r"\S+(?= -->$)", cut, body)
