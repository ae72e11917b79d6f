"""Commands that the assistant may run without asking."""

import subprocess

READ_ONLY = {"df", "free", "ps", "uptime"}


def is_read_only(command):
    return command.split()[0] in READ_ONLY


def run(command):
    if not is_read_only(command):
        return "That command needs an engineer."
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=20)
    return done.stdout
