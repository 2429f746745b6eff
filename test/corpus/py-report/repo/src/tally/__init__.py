from .report import usage_report
from .sizes import format_size, scale
from .text import money, plural

__all__ = ["format_size", "money", "plural", "scale", "usage_report"]
