"""Puts Weir's `ethosu.vela` before Vela's.

ExecuTorch's set-up installs Vela, whose `ethosu` is a namespace package without this file. Weir's modules lie in a
folder of their own so that installing them overwrites none of Vela's, and uninstalling them brings Vela back.
"""

import os

__path__.insert(0, os.path.join(os.path.dirname(__file__), "weir"))
