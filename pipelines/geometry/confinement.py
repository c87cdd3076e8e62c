"""What a reader process gives up before it sees a file: memory, time, other files and the network."""

import ctypes
import math
import os
import struct
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import cadscout
from cadscout.pipelines.geometry.limits import MAX_MEMORY_BYTES

# Landlock, from linux/landlock.h. The system calls have these numbers on every processor but Alpha.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _REMOVE_FILE, _MAKE_FILE = 1, 2, 4, 32, 256
_TCP, _FIRST_VERSION_WITH_TCP = 3, 4
_NO_NEW_PRIVILEGES = 38
_SYSTEM_FILES = ("/usr", "/lib", "/lib64", "/nix/store", "/etc/ld.so.cache", "/dev/urandom", "/sys/devices")
_REFUSED_EVENTS = frozenset({"socket.connect", "socket.getaddrinfo", "socket.sendto", "subprocess.Popen"})


def confine(scratch: Path) -> None:
    """Readers follow no reference. This is a second guard, against faults in their libraries."""
    sys.addaudithook(_refuse_connections)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS does not keep this limit, and a lower one that is set already stays.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    if sys.platform == "linux":
        _lock_files(scratch)


def allow_seconds(seconds: float) -> None:
    """The system ends the process once it has used so much more processor time."""
    if sys.platform != "win32":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time.process_time() + seconds), hard))


def _refuse_connections(event: str, _: tuple[object, ...]) -> None:
    if event in _REFUSED_EVENTS:
        raise PermissionError("a reader may open no connection and start no program")


def _lock_files(scratch: Path) -> None:
    """Leave only the installed code readable, and only `scratch` writable. Linux can since 5.13."""
    system = ctypes.CDLL(None)
    version = system.syscall(_CREATE_RULESET, None, 0, 1)
    handled = _EXECUTE | _WRITE_FILE | _READ_FILE | _REMOVE_FILE | _MAKE_FILE
    rules = struct.pack("QQ", handled, _TCP * (version >= _FIRST_VERSION_WITH_TCP))
    if version < 1 or (ruleset := system.syscall(_CREATE_RULESET, rules, len(rules), 0)) < 0:
        return
    allowed = dict.fromkeys(_code(), _READ_FILE) | {os.devnull: _READ_FILE | _WRITE_FILE}
    for path, rights in (allowed | {str(scratch): handled & ~_EXECUTE}).items():
        with suppress(OSError):
            opened = os.open(path, os.O_PATH)
            system.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, opened), 0)
            os.close(opened)
    system.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    system.syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _code() -> list[str]:
    """The folders of Python and its libraries. A checkout's own folder may hold the user's files too."""
    package = Path(cadscout.__file__).parent
    libraries = [entry for entry in sys.path if Path(entry) != package.parent or "-packages" in entry]
    shared = [sysconfig.get_config_var("LIBDIR") or "", *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
    # In a checkout, some of the package's folders are links.
    own = [str(folder) for folder in (package, *package.iterdir()) if folder.is_dir()]
    return [*_SYSTEM_FILES, *libraries, *shared, f"{sys.prefix}/lib", *own]
