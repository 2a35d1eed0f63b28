from .cutoffs.experiment import run_cutoffs as run_cutoffs
from .cutoffs.result import CutoffExperiment as CutoffExperiment
from .cutoffs.sections import cutoff_sections as cutoff_sections
from .grader import ComicGrader as ComicGrader
from .grader import DefaultGrader as DefaultGrader
from .grader import load_grader as load_grader
from .grades.result import Grades as Grades
