"""An MCP server whose Python tool runs inside bubblewrap.

The program sees /usr, an empty read-only /tmp, no network and no environment,
and cannot start a process. It needs the system's python3 in /usr/bin.
"""

import subprocess

from seccomp_filter import no_new_processes
from stdio_mcp import ToolError, serve


class RunPythonTool:
    name = "run_python"
    description = "Run a Python program in a sandbox and return what it prints."

    def run(self, code: str) -> str:
        try:
            done = subprocess.run(
                [
                    "bwrap",
                    "--unshare-all",
                    "--die-with-parent",
                    "--new-session",
                    "--cap-drop", "ALL",
                    "--clearenv",
                    "--setenv", "PATH", "/usr/bin",
                    "--ro-bind", "/usr", "/usr",
                    "--ro-bind-try", "/lib", "/lib",
                    "--ro-bind-try", "/lib64", "/lib64",
                    "--tmpfs", "/tmp",
                    "--remount-ro", "/tmp",
                    "--remount-ro", "/",
                    "--chdir", "/tmp",
                    "--seccomp", "0",
                    "python3", "-c", code,
                ],
                input=no_new_processes(),  # --seccomp 0 reads the filter here.
                capture_output=True,
                timeout=60,
                check=False,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            raise ToolError("the program timed out") from None
        output = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode != 0:
            raise ToolError(output)
        return output


if __name__ == "__main__":
    serve(RunPythonTool())
