"""Writes params.yaml and the tables of params.md, from the params' own descriptions."""

import re
from dataclasses import fields, is_dataclass
from pathlib import Path

from seqcnn.pipeline.config import params_file, presets
from seqcnn.pipeline.config.params import Channel, Params
from seqcnn.pipeline.config.rendering import render, scalar

ROOT = Path(__file__).parent.parent


def generated() -> dict[Path, str]:
    """The page's own prose stays."""
    page = (ROOT / "docs/params.md").read_text("utf-8")
    head, *chapters = re.split(r"^## (\w+)\n\n", page, flags=re.MULTILINE)
    prose = dict(zip(chapters[::2], chapters[1::2], strict=True))
    for section in fields(Params):
        own = prose.get(section.name, f"{section.metadata['description']}\n\n")
        head += f"## {section.name}\n\n{own.partition('| Key')[0]}"
        head += "| Key | Default | Meaning |\n| --- | --- | --- |\n"
        for param in fields(section.type if is_dataclass(section.type) else Channel):
            default = param.default_factory() if callable(param.default_factory) else param.default
            head += f"| `{param.name}` | `{scalar(default)}` | {param.metadata['description']} |\n"
        head += "\n"
    params = params_file.validate(presets.read_preset("default"))
    return {ROOT / "docs/params.md": head[:-1], ROOT / "params.yaml": render(params)}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
