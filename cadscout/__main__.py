"""`python -m cadscout`."""

from cadscout.cli import main

main()
