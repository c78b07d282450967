"""The options that both `reproduce` commands take."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import arg

from playsense.cli.arguments import require_writable
from playsense.cli.command import Command, Report, table
from playsense.errors import UsageError
from playsense.experiments.settings import Workplace
from playsense.ranges import require_within

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True, kw_only=True)
class Reproduce(Command):
    """An experiment. Running it again skips the runs that are finished."""

    quick: bool = False
    """A smoke run of under 3 minutes, whose figures mean nothing."""
    out: Path | None = None
    """The folder for the runs, tables and figures. By default it is in runs/."""
    jobs: int | None = None
    """How many runs to do at once. By default, one for each core."""
    ray: Annotated[str | None, arg(metavar="ADDRESS")] = None
    """Do the runs on this Ray cluster, and not in processes of this machine."""

    @property
    def label(self) -> str:
        """The words that every output of a smoke run bears."""
        return "Smoke run: these figures mean nothing." if self.quick else ""

    @property
    def prefix(self) -> str:
        """What the names of those outputs begin with, so that they replace no real ones."""
        return "smoke-" if self.quick else ""

    def workplace(self, name: str) -> Workplace:
        """Return where the experiment of that name is carried out."""
        require_within("--jobs", self.jobs, 1)
        out = self.out or Path("runs", f"{name}-smoke" if self.quick else name)
        require_writable("--out", out / "runs" / "any", overwrite=True)
        if not any(out.glob("runs/*/result.json")):  # No experiment can have written them yet.
            for name in ("table.md", "results.json", "*.png"):
                if theirs := next(out.glob(self.prefix + name), None):
                    raise UsageError(f"{theirs} might be replaced. Give --out a folder of its own.")
        return Workplace(out, self.jobs, self.ray)

    def publish(
        self,
        where: Workplace,
        data: dict[str, Any],
        tables: Sequence[Rows],
        note: str,
        figures: Sequence[Path],
    ) -> Report:
        """Write the tables as Markdown and the data as JSON, beside the figures. Report on all."""
        from onnx_policy.files import replacing

        data = {"smoke_run": self.quick, **data}
        markdown = "\n\n".join(map(_markdown, tables))
        texts = {
            where.out / f"{self.prefix}table.md": f"{self.label}\n\n{markdown}\n\n{note}".strip(),
            where.out / f"{self.prefix}results.json": json.dumps(data, indent=2),
        }
        for path, text in texts.items():
            with replacing(path) as draft:
                draft.write_text(f"{text}\n", "utf-8")
        files = [str(path) for path in (*texts, *figures)]
        parts = self.label, *map(table, tables), note, f"Written: {', '.join(files)}"
        return Report({**data, "files": files}, "\n\n".join(filter(None, parts)))


def _markdown(rows: Rows) -> str:
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in ruled)
