"""Writes runtime/data/decompositions.h from the Unicode data that Python has: `python3 scripts/decompositions.py`."""

import textwrap
import unicodedata
from pathlib import Path

LAST = 0x30FF  # the scripts up to Japanese kana; Korean syllables follow a formula


def main() -> None:
    entries = []
    for code in range(0x80, LAST + 1):
        parts = unicodedata.decomposition(chr(code)).split()
        if len(parts) == 2 and not parts[0].startswith("<"):
            entries.append(f"{{{code:#x},{int(parts[0], 16):#x},{int(parts[1], 16):#x}}},")
    rows = "\n".join(textwrap.wrap(" ".join(entries), 110))
    target = Path(__file__).parent.parent / "runtime/data/decompositions.h"
    target.write_text(
        "// Written by scripts/decompositions.py. Each letter with a mark, in rising order, and its two parts.\n"
        "#ifndef MD_DATA_DECOMPOSITIONS_H\n#define MD_DATA_DECOMPOSITIONS_H\n\n#include <stdint.h>\n\n"
        f"// clang-format off\nstatic const uint16_t md_decompositions[][3] = {{\n{rows}\n}};\n"
        "// clang-format on\n\n#endif\n"
    )


if __name__ == "__main__":
    main()
