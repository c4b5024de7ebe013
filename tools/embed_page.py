#!/usr/bin/env python3
"""embed_page.py NAME HTML STYLE SCRIPT: prints the C source of the arrays NAME_head and NAME_tail."""

import base64
import hashlib
import sys
from pathlib import Path


def array(name: str, text: str) -> str:
    return f"const char {name}[] = {{{','.join(f'(char){byte}' for byte in text.encode())},0}};"


def main() -> None:
    name, *paths = sys.argv[1:]
    html, style, script = (Path(path).read_text(encoding="utf-8") for path in paths)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head, tail = html.split("<!--data-->")
    print(array(f"{name}_head", head.replace("SCRIPT_HASH", digest).replace("/*style*/", style)))
    print(array(f"{name}_tail", tail.replace("/*script*/", script)))


if __name__ == "__main__":
    main()
