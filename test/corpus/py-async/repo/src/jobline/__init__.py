from .policy import RetryPolicy
from .runner import Outcome, State, run_all, run_job

__version__ = "0.3.0"
__all__ = ["Outcome", "RetryPolicy", "State", "run_all", "run_job"]
