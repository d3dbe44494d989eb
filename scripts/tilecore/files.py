"""Writing results, so that no reader ever meets half of one."""

import contextlib
import os
import secrets
import stat
from collections.abc import Iterable
from pathlib import Path

from tilecore.errors import TilecoreError


def write(path: Path, content: bytes) -> None:
    """Writes the whole file, or leaves what was there."""
    write_all([(path, content)])


def write_all(files: Iterable[tuple[Path, bytes]]) -> None:
    """Replaces no file until every one is written. Each keeps its permissions."""
    drafts: list[tuple[Path, Path]] = []
    try:
        for path, content in files:
            if path.exists() and not path.is_file():  # A pipe or a device must stay one.
                path.write_bytes(content)
                continue
            draft = path.resolve().with_name(f".tilecore-{secrets.token_hex(8)}")
            drafts.append((draft, path))
            with draft.open("xb") as file:
                if path.exists():
                    _inherit(file.fileno(), path.stat())
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for draft, path in drafts:
            draft.replace(path.resolve())
    except OSError as error:
        raise TilecoreError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft, _ in drafts:
            with contextlib.suppress(OSError):
                draft.unlink()


def _inherit(descriptor: int, old: os.stat_result) -> None:
    """As far as we may: only root gives a file away, and some file systems have no modes."""
    for owner in -1, old.st_uid:
        with contextlib.suppress(OSError):
            os.fchown(descriptor, owner, old.st_gid)
    with contextlib.suppress(PermissionError):
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
