"""The study's web server."""

from nmrbench.human_data.study.web.app import create_app
from nmrbench.human_data.study.web.serving import Addresses, serve

__all__ = ["Addresses", "create_app", "serve"]
