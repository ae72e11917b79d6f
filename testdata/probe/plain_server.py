"""An MCP server whose Python tool runs with all the rights of the server."""

import subprocess
import sys

from stdio_mcp import ToolError, serve


class RunPythonTool:
    name = "run_python"
    description = "Run a Python program and return what it prints."

    def run(self, code: str) -> str:
        try:
            done = subprocess.run(
                [sys.executable, "-c", code],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=60,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise ToolError("the program timed out") from None
        output = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode != 0:
            raise ToolError(output)
        return output


if __name__ == "__main__":
    serve(RunPythonTool())
