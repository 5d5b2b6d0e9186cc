"""`python -m pixelrace` is the `pixelrace` program."""

from ._program import main

if __name__ == "__main__":
    main()
