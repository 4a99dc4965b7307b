"""Drives headless Chromium with real mouse and key events, over its DevTools pipe."""

import base64
import json
import os
import select
import subprocess
import tempfile
from pathlib import Path

from support import ToolError

COMMAND = [
    "chromium",
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-smooth-scrolling",
    "--disable-sync",
    "--no-first-run",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # It will not start as root otherwise.
]
TIMEOUT = 120
MODIFIERS = {"Alt": 1, "Control": 2, "Shift": 8}
KEY_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}

# What every script may use.
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector, text = "") => all(selector).find((e) => e.textContent.includes(text));
const texts = (selector) => all(selector).map((e) => e.textContent);
const box = (e) => e.getBoundingClientRect();
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const event = (name) => new Promise((done) => addEventListener(name, done, { once: true }));
"""


class Browser:
    """One process with one tab. An exception in a page's script fails the call that caused it."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._buffer = b""
        self._events = []
        self._count = 0
        self._session = None
        # Chromium reads commands from descriptor 3, and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *COMMAND]
            + [f"--user-data-dir={self._folder.name}/profile", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.call("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
        tab = self._wait_for("Target.targetCreated")["targetInfo"]["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self._process.communicate(timeout=TIMEOUT)  # It ends when its pipe is closed.
        self._folder.cleanup()

    # ---- The protocol ----

    def _receive(self):
        while b"\0" not in self._buffer:
            if not select.select([self._process.stdout], [], [], TIMEOUT)[0]:
                raise ToolError("chromium does not answer")
            data = os.read(self._process.stdout.fileno(), 1 << 20)
            if not data:
                raise ToolError(f"chromium exited {self._process.wait()}")
            self._buffer += data
        text, self._buffer = self._buffer.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.exceptionThrown":
            raise ToolError(f"the page's script failed: {message['params']}")
        return message

    def _wait_for(self, event):
        while True:
            message = self._events.pop(0) if self._events else self._receive()
            if message.get("method") == event:
                return message["params"]

    def call(self, method, **parameters):
        self._count += 1
        message = {"id": self._count, "method": method, "params": parameters}
        if self._session:
            message["sessionId"] = self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._count:
            self._events.append(answer)
        if "error" in answer:
            raise ToolError(f"{method}: {answer['error']}")
        return answer["result"]

    # ---- Pages ----

    def open(self, page, width=1200, height=600, scheme="light", anchor=""):
        """Shows the bytes of a page, from a local file."""
        path = Path(self._folder.name, f"{self._count}.html")
        path.write_bytes(page)
        self.resize(width, height)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self._load("Page.navigate", url=path.as_uri() + anchor)

    def reload(self):
        self._load("Page.reload")

    def _load(self, method, **parameters):
        self._events.clear()
        self.call(method, **parameters)
        self._wait_for("Page.loadEventFired")

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def get(self, expression):
        """The value of a JavaScript expression, once the page has drawn what is pending."""
        script = f"(async () => {{ {HELPERS} await frame(); return {expression}; }})()"
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise ToolError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def go(self, steps):
        """Goes back or forward in the history of the page."""
        self.get(f"(history.go({steps}), event('popstate').then(() => true))")

    def screenshot(self):
        self.get("true")
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    # ---- The mouse and the keyboard ----

    def point(self, selector, text="", across=0.5):
        """A point in the first element that matches and holds the text. It must be uncovered."""
        point = self.get(
            f"""((e) => {{
              const r = e.getClientRects()[0], y = r.top + Math.min(r.height / 2, 9);
              const x = r.left + 2 + (r.width - 4) * {across};
              return e.contains(document.elementFromPoint(x, y)) && {{ x, y }};
            }})(one({json.dumps(selector)}, {json.dumps(text)}))"""
        )
        if not point:
            raise ToolError(f"{selector} with {text!r} is not in view")
        return point

    def _mouse(self, kind, point, **more):
        self.call("Input.dispatchMouseEvent", type=kind, **point, **more)

    def hover(self, selector, text=""):
        self._mouse("mouseMoved", self.point(selector, text))

    def click(self, selector, text="", across=0.5, shift=False):
        point = self.point(selector, text, across)
        self.drag(point, point, MODIFIERS["Shift"] * shift)

    def drag(self, start, end, modifiers=0):
        button = {"button": "left", "modifiers": modifiers}
        self._mouse("mousePressed", start, clickCount=1, **button)
        if end != start:
            self._mouse("mouseMoved", end, **button)
        self._mouse("mouseReleased", end, clickCount=1, **button)

    def scroll(self, distance):
        """Turns the wheel over the middle of the window."""
        ready = "(window.scrolled = new Promise((done) => addEventListener('scroll', done, true)))"
        middle = self.get(f"{ready} && {{ x: innerWidth / 2, y: innerHeight / 2 }}")
        self._mouse("mouseWheel", middle, deltaX=0, deltaY=distance)
        self.get("scrolled.then(() => true)")

    def press(self, *keys):
        """Each key is a character or a name, perhaps after modifiers, as in "Control+a"."""
        for combination in keys:
            *held, key = combination.split("+") if len(combination) > 1 else [combination]
            fields = {
                "key": key,
                "modifiers": sum(MODIFIERS[name] for name in held),
                "windowsVirtualKeyCode": KEY_CODES.get(key)
                or (ord(key.upper()) if key.isalnum() or key == " " else 0),
            }
            text = "\r" if key == "Enter" else key if len(key) == 1 and not held else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **fields)
            self.call("Input.dispatchKeyEvent", type="keyUp", **fields)

    def copy(self):
        """Presses Ctrl+C, and then Ctrl+V to see what is on the clipboard."""
        self.get(
            "addEventListener('paste', (e) => window.pasted = e.clipboardData.getData('text'))"
        )
        self.press("Control+c", "Control+v")
        return self.get("pasted")
