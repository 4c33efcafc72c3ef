"""How our own processes start and end. A program that imports seqcnn is left as it is."""

import atexit
import gc
import os
import sys
import threading
import time


def collect_less() -> None:
    """Python's collector would spend a second on torch's and spaCy's imports, and on the exit."""
    gc.set_threshold(100_000)

    @atexit.register
    def skip_the_last_collection() -> None:
        if "triton" not in sys.modules:  # It would list each of its objects as a leak.
            gc.freeze()


def start_worker() -> None:
    """It ends with its parent, or one whose parent was killed would wait for ever."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    collect_less()
    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
