import os

from reviewbot.sandbox.credentials import NO_CREDENTIAL_SEARCH, NO_REAL_GITHUB, USERS_OWN_PREFIXES


def isolate(monkeypatch, home):
    """No test can reach a real service, or touch the user's own data."""
    for name in [name for name in os.environ if name.startswith(USERS_OWN_PREFIXES)]:
        monkeypatch.delenv(name)
    for name, value in (NO_CREDENTIAL_SEARCH | NO_REAL_GITHUB).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    monkeypatch.setenv("REVIEWBOT_DATA_DIR", str(home / "data"))
    monkeypatch.setenv("REVIEWBOT_CACHE_DIR", str(home / "cache"))
