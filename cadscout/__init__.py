"""Crawls manufacturers' sites into products linked to their CAD files.

The public names are in `__init__.pyi`. Each is imported on first use, so a command loads only its own.
"""

from lazy_loader import attach_stub

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
