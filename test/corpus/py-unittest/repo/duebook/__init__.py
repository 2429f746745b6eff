from .statement import render
from .terms import due_date
from .workdays import Calendar

__all__ = ["Calendar", "due_date", "render"]
