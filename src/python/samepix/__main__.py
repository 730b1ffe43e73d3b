"""`python -m samepix` is the samepix command."""

from _samepix_command import main

main()
