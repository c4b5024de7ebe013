#!/usr/bin/env python3
"""embed_page.py HTML STYLE SCRIPT: prints the C source of src/chart/page.h's arrays."""

import base64
import hashlib
import sys
from pathlib import Path


def array(name: str, text: str) -> str:
    return f"const char {name}[] = {{{','.join(f'(char){byte}' for byte in text.encode())},0}};"


def main() -> None:
    html, style, script = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head, tail = html.split("<!--data-->")
    print('#include "chart/page.h"')
    print(array("page_head", head.replace("SCRIPT_HASH", digest).replace("/*style*/", style)))
    print(array("page_tail", tail.replace("/*script*/", script)))


if __name__ == "__main__":
    main()
