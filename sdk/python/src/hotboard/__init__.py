"""The Python client of hotboard, which tells a content site what is hot right now."""

from . import models
from ._client import Client
from ._errors import HotboardError
from ._sender import Sender

__all__ = ["Client", "HotboardError", "Sender", "models"]
