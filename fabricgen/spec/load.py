"""Opens a spec file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from fabricgen.errors import SpecError
from fabricgen.spec.document import Document, parse
from fabricgen.spec.limits import MAX_BYTES
from fabricgen.spec.messages import problems_of
from fabricgen.spec.root import Spec
from fabricgen.textio import read_text


@dataclass(slots=True)
class Source:
    """A valid spec, and the folder that its file names are relative to."""

    spec: Spec
    folder: Path
    document: Document

    @property
    def templates(self) -> Path | None:
        return self.folder / self.spec.site.templates if self.spec.site.templates else None

    @contextmanager
    def located(self) -> Iterator[None]:
        """Gives a SpecError from a later stage its file, line and column."""
        try:
            yield
        except SpecError as error:
            raise self.document.error(error.problems) from None


def load_spec(path: Path) -> Source:
    return parse_spec(read_text(path, MAX_BYTES), str(path), path.parent)


def parse_spec(text: str, name: str = "spec", folder: Path = Path()) -> Source:
    document = parse(text, name)
    # Keys that start with x- are the user's own, to hold anchors.
    data = {key: value for key, value in document.data.items() if not key.startswith("x-")}
    try:
        spec = Spec.model_validate(data)
    except ValidationError as error:
        raise document.error((*document.problems, *problems_of(error, Spec, data))) from None
    if document.problems:
        raise document.error(tuple(document.problems))
    return Source(spec, folder, document)
