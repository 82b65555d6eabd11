"""Makes sure that Ctrl-C ends the program promptly."""

import os
import signal
import sys
import threading
import time

GRACE_SECONDS = 1.3


def exit_soon_after_ctrl_c() -> None:
    """Ends the process if it has not tidied up and gone within the grace time of a Ctrl-C.

    Python acts on Ctrl-C only between its own instructions, and then waits for its threads, so one long call into a
    library can hold it up. Leaving without tidying up is safe, as every file is written whole or not at all.
    """
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)

    def watch() -> None:
        while signal.SIGINT not in os.read(reader, 64):
            pass
        time.sleep(GRACE_SECONDS)
        if sys.stderr.isatty():
            os.write(2, b"\x1b[?25h\n")  # The spinner hides the cursor.
        os._exit(130)

    threading.Thread(target=watch, daemon=True).start()
