from .live import Router as Router
from .plan import Plan as Plan
from .plan import draw_pilot as draw_pilot
from .plan import make_plan as make_plan
from .rules import STRATEGIES as STRATEGIES
from .rules import Rules as Rules
from .state import Ask as Ask
