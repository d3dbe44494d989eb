"""Fills in the CRC-32 that ends a flash image, for boot/checksum.c.

`make` starts this file directly, so it uses only the standard library.
"""

import argparse
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

CRC = struct.Struct("<I")


def checksum(image: bytes) -> bytes:
    """What the last bytes of a raw image must be."""
    return CRC.pack(zlib.crc32(image[: -CRC.size]))


def embed(objcopy: str, elf: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        raw, crc = Path(folder, "raw"), Path(folder, "crc")
        subprocess.run([objcopy, "-O", "binary", elf, raw], check=True)
        crc.write_bytes(checksum(raw.read_bytes()))
        subprocess.run([objcopy, f"--update-section=.checksum={crc}", elf], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objcopy")
    parser.add_argument("elf", type=Path)
    options = parser.parse_args()
    try:
        embed(options.objcopy, options.elf)
    except subprocess.CalledProcessError:
        sys.exit(f"tilecore: '{options.elf}' is not an image for a board with a checksum")
    except OSError as error:
        sys.exit(f"tilecore: {error}")


if __name__ == "__main__":
    main()
