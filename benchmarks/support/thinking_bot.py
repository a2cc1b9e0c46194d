"""The example UGI bot answers at once. This makes it sleep over each move."""


def thinking_for(seconds: float) -> list[str]:
    """The arguments for Python, in the folder of the example bots."""
    program = f"""
import runpy, sys, time
def lines(given):
    for line in given:
        if line.startswith("go"):
            time.sleep({seconds})
        yield line
sys.stdin = lines(sys.stdin)
runpy.run_path("ugi_bot.py", run_name="__main__")
"""
    return ["-c", program]
