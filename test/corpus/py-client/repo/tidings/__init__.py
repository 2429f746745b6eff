from .client import ApiError, Client, Response

__all__ = ["ApiError", "Client", "Response"]
