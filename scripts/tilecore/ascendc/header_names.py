"""Versions of msopgen break up a run of capitals differently, so a project that has moved between
them may include bam_tiling.h and hold b_a_m_tiling.h. This writes the header that is asked for.

    python -m tilecore.ascendc.header_names OP_HOST OUT
"""

import re
import sys
from pathlib import Path

from tilecore.ascendc.kernel_side import HEADERS, SOURCES, files_in, plain, read, write


def other_names(folder: Path) -> dict[str, str]:
    held = {plain(path.name): path.name for path in files_in(folder, HEADERS)}
    text = "\n".join(map(read, files_in(folder, SOURCES)))
    return {
        name: f'#include "{held[plain(name)]}"\n'
        for name in re.findall(r'#\s*include\s*"(\w+_tiling\.h)"', text)
        if held.get(plain(name), name) != name
    }


if __name__ == "__main__":
    write(other_names(Path(sys.argv[1])), Path(sys.argv[2]))
