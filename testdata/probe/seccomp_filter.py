"""Build a seccomp filter that allows threads but no new processes."""

import errno
import platform
import struct

# Classic BPF: load a word, three conditional jumps, return.
LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
# Offsets in struct seccomp_data.
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW, FAIL_WITH, KILL = 0x7FFF0000, 0x00050000, 0x80000000

CLONE3 = 435
CLONE_THREAD = 0x10000
X32_CALLS = 0x40000000

# For each machine: its audit number, clone, and the other calls that fork.
MACHINES: dict[str, tuple[int, int, list[int]]] = {
    "x86_64": (0xC000003E, 56, [57, 58]),
    "aarch64": (0xC00000B7, 220, []),
}


def instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def when(test: int, value: int, action: int) -> bytes:
    return instruction(test, value, if_false=1) + instruction(RETURN, action)


def unless(test: int, value: int, action: int) -> bytes:
    return instruction(test, value, if_true=1) + instruction(RETURN, action)


def no_new_processes() -> bytes:
    architecture, clone, forks = MACHINES[platform.machine()]
    refuse = FAIL_WITH | errno.EPERM
    return b"".join(
        [
            instruction(LOAD, ARCHITECTURE),
            unless(IF_EQUAL, architecture, KILL),
            instruction(LOAD, NUMBER),
            when(IF_AT_LEAST, X32_CALLS, KILL),
            *(when(IF_EQUAL, fork, refuse) for fork in forks),
            # A filter cannot read clone3's flags. ENOSYS makes libc use clone.
            when(IF_EQUAL, CLONE3, FAIL_WITH | errno.ENOSYS),
            unless(IF_EQUAL, clone, ALLOW),
            instruction(LOAD, FIRST_ARGUMENT),
            when(IF_ANY_BIT, CLONE_THREAD, ALLOW),
            instruction(RETURN, refuse),
        ]
    )
