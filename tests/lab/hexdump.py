"""Reads the samples' format: lines of `offset: hex bytes`, under optional `# NAME` headings."""

from pathlib import Path


def read_sections(path: Path) -> dict[str, bytes]:
    """What comes before any heading is under the empty name."""
    sections: dict[str, bytes] = {}
    name = ""
    for line in path.read_text().splitlines():
        if line.startswith("#"):
            name = line.split()[1]
        elif line.strip():
            sections[name] = sections.get(name, b"") + bytes.fromhex(line.partition(":")[2])
    return sections
