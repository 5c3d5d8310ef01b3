"""Git's smart HTTP protocol, for fetching only."""

import base64
import gzip
import re
from email.message import Message

from reviewbot.sandbox.forge.origin import Repository
from reviewbot.sandbox.forge.routing import Reply

PATH = re.compile(r"/(?P<project>.+)\.git/(?P<service>info/refs|git-upload-pack)")


def upload_pack(repository: Repository, headers: Message, body: bytes, *, advertise: bool) -> Reply:
    protocol = headers.get("Git-Protocol", "")
    request = gzip.decompress(body) if headers.get("Content-Encoding") == "gzip" else body
    options = ["--stateless-rpc", "--advertise-refs"] if advertise else ["--stateless-rpc"]
    # On a bad request, upload-pack tells the client why and then exits with 128.
    output = repository.run("upload-pack", *options, ".", stdin=request, protocol=protocol, accept=(0, 128))
    if advertise and "version=2" not in protocol:
        output = b"001e# service=git-upload-pack\n0000" + output
    kind = "advertisement" if advertise else "result"
    return Reply(200, output, {"Content-Type": f"application/x-git-upload-pack-{kind}"})


def password(headers: Message) -> str | None:
    """None without an Authorization header, and empty if the header is not Basic with a user's name."""
    if "Authorization" not in headers:
        return None
    scheme, _, encoded = headers["Authorization"].partition(" ")
    try:
        name, _, token = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return ""
    return token if name and scheme.lower() == "basic" else ""
