"""`python -m quern` is the command."""

from _quern_command import main

main()
