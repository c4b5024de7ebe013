"""What most tests use: the program under test, and traces to give it."""

from .cli import (EXAMPLE, FAULTS, LAB, PUBLIC, ROOT, SHARED, TRACES, Test, add_tests, columns, limited,
                  needs, needs_shared, peer, program)
from .compress import tarred, zipped, zstd
from .events import ORIGIN, Script, waiting
from .scenes import Scene
from .simulator import Simulation
from .tracepoints import Machine
from .write_android import atrace, perfetto, systrace
from .write_ctf import Ctf, ctf_folder
from .write_dat import Dat, dat_file
from .write_perf import Perf, perf_file
from .write_text import ftrace, perf_script, report
from .write_uftrace import ENTRY, EXIT, Uftrace
