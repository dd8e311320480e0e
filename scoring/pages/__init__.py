"""HTML pages that stand alone: styles, scripts, charts and pictures are all inside the file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...storage.outputs import MARK


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template(template).render(mark=MARK, **values)
