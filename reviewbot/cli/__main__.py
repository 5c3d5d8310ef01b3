"""How an installed git hook starts the command, as it cannot count on PATH."""

from reviewbot.cli.main import main

if __name__ == "__main__":
    main()
