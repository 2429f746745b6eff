from .fields import CronError
from .schedule import format_crontab, normalize, parse

__all__ = ["CronError", "format_crontab", "normalize", "parse"]
