"""`python -m playsense`."""

from playsense.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
