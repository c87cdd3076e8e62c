"""The library calls that the command line, the web app and programs share."""
