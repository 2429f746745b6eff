from .quota import Quota
from .sizes import format_size, parse_size

__all__ = ["Quota", "format_size", "parse_size"]
