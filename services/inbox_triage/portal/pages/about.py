"""About the model: its card and version."""

from contextlib import suppress

from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import Response

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.portal.visit import Pages, Visit
from inbox_triage.urgency.red_flags import rules_version

pages = Pages()


@pages("ReadModelCard", "GET /about")
async def about(visit: Visit) -> Response:
    model, version = visit.parts.scorer.model, None
    with suppress(UnavailableError):
        version = model.version
    file = model.encoder / "MODEL_CARD.md"
    card = _as_html(file.read_text(encoding="utf-8")) if file.is_file() else None
    return visit.render("about", card=card, version=version, rules_version=rules_version())


def _as_html(card: str) -> Markup:
    """Raw HTML stays text. Links lead into the repository, which is not served, so only their words are kept."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(card)
    for token in tokens:
        token.attrs.pop("style", None)
        if token.tag == "h1":
            token.tag = "h2"
        if token.children:
            token.children = [child for child in token.children if child.tag != "a"]
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
