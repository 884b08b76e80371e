"""ParaView's real window, worked by mouse and keys and watched only from outside.

Nothing here runs inside ParaView, because any script would import modules that a user's window
has not imported.
"""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

MAIN = "^ParaView [0-9]"
WIDTH, HEIGHT = 1700, 1050

_FIRST_FILE = 250, 74  # In the file dialog.
_SEARCH, _FIRST_BUTTON, _FIRST_MENU = (130, 557), (20, 621), (200, 621)  # In the Properties panel.
_PATIENCE = 240  # Seconds, on the slowest machine.
_QUIET_LOOKS = 5  # Qt defers some work by timers of up to a tenth of a second.
_FROM_QT = re.compile(r"(?m)^.*\b(?:Q[A-Z]\w+|qt\.[\w.]+|libGL \w+): .*\n|\x1b\[\d*m")


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=_PATIENCE)


def windows_named(title):
    """Return no window either if one closes while xdotool lists them."""
    with suppress(subprocess.CalledProcessError):
        return xdotool("search", "--onlyvisible", "--name", title).split()
    return []


class Window:
    """Each action returns when ParaView has done it, and fails if that has logged an error."""

    def __init__(self, pid, folder):
        self.pid, self.folder = pid, folder
        self._checked = 0

    @property
    def log(self):
        """This is the error stream, which gets ParaView's errors and warnings alike."""
        return _FROM_QT.sub("", (self.folder / "paraview.log").read_text(errors="replace"))

    def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"ParaView did not respond.\n{self.log[-2000:]}"
            time.sleep(0.03)
        self._check()
        return result

    def _check(self):
        log = self.log.rpartition("\n")[0]
        news, self._checked = log[self._checked :].strip(), len(log)
        assert not news, f"ParaView logged an error: {news}"

    def _work_done(self):
        """Return the processor time so far, or None unless ParaView only waits for input."""
        process = Path("/proc", str(self.pid))
        with suppress(FileNotFoundError, ProcessLookupError):  # A thread has just ended.
            threads = [
                p.read_text().rpartition(")")[2].split() for p in process.glob("task/*/stat")
            ]
            assert threads and threads[0][0] != "Z", f"ParaView has ended.\n{self.log[-2000:]}"
            is_asleep = all(state == "S" for state, *_ in threads)
            if is_asleep and not re.search("futex|sleep", (process / "wchan").read_text()):
                xdotool("getmouselocation")  # It may wait for the X server, which is then done.
                return sum(int(thread[11]) + int(thread[12]) for thread in threads)
        return None

    def settle(self):
        """Wait until ParaView is idle. It drops the keys that it gets while a filter runs."""
        looks = []

        def is_idle():
            looks.append(self._work_done())
            return looks[-1] is not None and looks[-_QUIET_LOOKS:] == looks[-1:] * _QUIET_LOOKS

        self.until(is_idle)

    def do(self, *words):
        xdotool(*words)
        self.settle()

    def press(self, *keys):
        self.do("key", *keys)

    def type(self, text):
        self.do("type", "--delay", 0, text)

    def click(self, x, y):
        self.do("mousemove", x, y, "click", 1)

    def focus(self, title=MAIN):
        """There is no window manager that would give a new window the keyboard."""
        self.do("windowfocus", self.until(lambda: windows_named(title))[-1])

    def answer(self, title, text=""):
        """Type into the dialog of this title, and accept it."""
        self.focus(title)
        if text:
            self.type(text)
        self.press("Return")
        self.until(lambda: not windows_named(title))
        self.focus()

    def open(self, folder):
        """Choose File > Open, and in this folder the first file or series of files."""
        self.press("ctrl+o")
        self.focus("^Open File")
        self.type(f"{folder}/")
        self.press("Return")
        self.do("mousemove", "--window", *windows_named("^Open File"), *_FIRST_FILE, "click", 1)
        self.answer("^Open File")

    def choose_reader(self, row):
        """Answer the question that follows File > Open where several readers take a file."""
        self.focus("^Open Data With")
        for _ in range(row):
            self.press("Down")
        self.answer("^Open Data With")

    def reset(self):
        """Choose Edit > Reset Session."""
        self.press("ctrl+r")
        self.answer("^Delete All")

    def apply(self):
        self.press("alt+a")

    def add(self, label):
        """Add a filter by Filters > Search."""
        self.press("ctrl+space")
        self.answer("^Dialog$", label)

    def run(self, *labels):
        for label in labels:
            self.add(label)
            self.apply()

    def find(self, name):
        """Leave only this property in the panel."""
        self.click(*_SEARCH)
        self.press("ctrl+a")
        self.type(name)

    def push(self, name):
        """Click a button or a check box of the panel."""
        self.find(name)
        self.click(*_FIRST_BUTTON)

    def choose(self, name, letter):
        """Choose the entry of a menu in the panel that starts with this letter."""
        self.find(name)
        self.click(*_FIRST_MENU)
        self.press(letter, "Return")

    def select(self, left, top, right, bottom):
        """Click a view, press G, and drag a box."""
        self.click(left, top)
        self.press("g")
        self.do("mousemove", left, top, "mousedown", 1, "mousemove", left + 20, top + 20)
        self.do("mousemove", right, bottom, "mouseup", 1)

    def save_state(self, name):
        self.press("alt+f")
        self.press("s")
        self.answer("^Save State", str(path := self.folder / name))
        self.until(path.exists)
        return path

    def save_data(self, name):
        """Choose File > Save Data for the selected output, and return the file."""
        self.press("ctrl+s")
        self.answer("^Save File", str(path := self.folder / name))
        self.answer("^Configure Writer")
        self.until(path.exists)
        return path


@contextmanager
def paraview(folder, *arguments, env=None):
    command = ["paraview", "--dr", "--geometry", f"{WIDTH}x{HEIGHT}+0+0", *arguments]
    with (
        (folder / "paraview.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=env, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            (window := Window(process.pid, folder)).focus()
            yield window
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # The program may be a launcher with a child.
