"""Which translations leave their boxes. A whole game takes seconds, so it is measured in steps."""

from collections.abc import Mapping
from itertools import islice

from settext.preview.translating.source import UnitSource
from settext.translation.pairing import PairedCatalog

STEP = 48
"""Units that are measured at a time, while a keystroke may be waiting."""


class Overflows:
    def __init__(self, source: UnitSource) -> None:
        self.ids: frozenset[str] = frozenset()
        self._source = source
        self._texts: Mapping[str, str] = {}
        self._waiting: dict[str, None] = {}
        self._is_in_doubt = False

    @property
    def is_complete(self) -> bool:
        return not self._waiting

    def follow(self, texts: Mapping[str, str]) -> None:
        """Take the translations that a build would use now. What has changed is measured first."""
        old, self._texts = self._texts, texts
        changed = [id for id in {**texts, **old} if texts.get(id) != old.get(id)]
        if len(changed) > STEP or len(texts) <= STEP:
            affected, self._is_in_doubt = [*changed, *texts], False
        else:
            affected = [*changed, *self._source.sharing_boxes(changed)]
            self._is_in_doubt |= any(map(self._source.may_show_anywhere, changed))
        self._waiting = {id: None for id in (*affected, *self._waiting) if id in texts}
        self.ids = frozenset(id for id in self.ids.difference(changed) if id in texts)

    def step(self, catalog: PairedCatalog) -> None:
        ids = [*islice(self._waiting, STEP)]
        for id in ids:
            del self._waiting[id]
        if ids:
            self.ids = self.ids.difference(ids) | self._source.overflowing(ids, catalog)

    def make_sure(self) -> None:
        """Measure all again, if words have changed that any box may show, such as the currency."""
        if self._is_in_doubt:
            self._waiting, self._is_in_doubt = dict.fromkeys(self._texts), False
