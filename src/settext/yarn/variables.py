"""Gives every variable a type and a first value, and finds those that are misspelt or circular."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from settext.markup.errors import excerpt
from settext.markup.source import Span
from settext.yarn import faults, tree
from settext.yarn.blocks import Draft
from settext.yarn.cursor import DEPTH
from settext.yarn.enums import constant_of
from settext.yarn.inference import Inference
from settext.yarn.scanning import Declare
from settext.yarn.spelling import Speller

_DEFAULTS: dict[str, tree.Value] = {tree.BOOL: False, tree.NUMBER: 0.0, tree.STRING: ""}
_DECLARED = 5
_SERIAL = re.compile(r"[0-9]+|(?<=_)[^_]\Z|(?<=[a-z])[A-Z]\Z")


class Variables:
    """Goes through a whole story when it is made."""

    def __init__(self, draft: Draft, enums: Mapping[str, tree.Enum]) -> None:
        self._draft = draft
        self._enums = enums
        self.types = Inference(draft, enums)
        self._declares: dict[str, Declare] = {}
        self._first_use: dict[str, Span] = {}
        self._reads: Counter[str] = Counter()
        self._given_value: set[str] = set()
        self._set: set[str] = set()
        self._doubtful = set(draft.unread)
        for declare in draft.declares:
            self._note_declare(declare)
        self._formulas = {
            name: declare.value
            for name, declare in self._declares.items()
            if constant_of(declare.value) is None and not isinstance(declare.value, tree.Member)
        }
        for declare in sorted(self._declares.values(), key=self._is_smart):
            self.types.declare(declare)
            self._note_reads([declare.value])
        for node in draft.nodes:
            self._note_node(node)
        self.types.finish()
        self._check_formulas()

    def declarations(self) -> dict[str, tree.Declaration]:
        found = {}
        meant = self._misspellings()
        for name, span in self._first_use.items():
            kind, declare = self.types.type_of(name), self._declares.get(name)
            hint = f"; did you mean ${excerpt(meant[name])}?" if name in meant else ""
            if hint:
                lack = "" if name in self._set else " or set"
                cause = f"${excerpt(name)} is never declared{lack}{hint}"
                self._draft.report(cause, span, faults.MISSPELT_VARIABLE)
            if not kind and name not in self._doubtful and name not in self._formulas:
                advice = hint or "; give it a first value with <<declare>>"
                cause = f"nothing shows what type ${excerpt(name)} has{advice}"
                self._draft.report(cause, span, faults.TYPE)
            kind = kind or tree.STRING
            default, formula = self._default(kind, declare), self._formulas.get(name)
            found[name] = tree.Declaration(name, kind, default, formula, bool(declare), span)
        return found

    def _is_smart(self, declare: Declare) -> bool:
        return declare.variable.name in self._formulas

    def _default(self, kind: str, declare: Declare | None) -> tree.Value:
        if declare and isinstance(declare.value, tree.Member):
            return self.types.members.get(declare.value, 0.0)
        if declare and (constant := constant_of(declare.value)) is not None:
            return constant
        if kind in self._enums:
            return next(iter(self._enums[kind].cases.values()), 0.0)
        return _DEFAULTS[kind]

    def _note_declare(self, declare: Declare) -> None:
        name, span = declare.variable.name, declare.variable.span
        if name in self._declares:
            cause = f"${excerpt(name)} is declared already, at {self._first_use[name].place}"
            self._draft.report(cause, span, faults.DECLARATION)
        else:
            self._declares[name], self._first_use[name] = declare, span
            self._note_value(name, declare.value)

    def _note_value(self, name: str, value: tree.Expression) -> None:
        if isinstance(value, tree.Member):  # If it gives no type, the case is what gets reported.
            self._doubtful.add(name)

    def _note_node(self, node: tree.Node) -> None:
        for condition in node.when:
            self.types.condition(condition)
            self._note_reads([condition.test] if condition.test else [])
        for statement in tree.walk(node.body):
            if isinstance(statement, tree.Set):
                name, span = statement.variable.name, statement.variable.span
                self._first_use.setdefault(name, span)
                self._set.add(name)
                if not statement.operator:
                    self._given_value.add(name)
                self._note_value(name, statement.value)
                if name in self._formulas:
                    cause = f"${excerpt(name)} is declared as a formula, so it cannot be set"
                    self._draft.report(cause, span, faults.DECLARATION)
            self.types.statement(statement)
            self._note_reads(tree.expressions_in(statement))

    def _note_reads(self, expressions: Iterable[tree.Expression]) -> None:
        for expression in expressions:
            for term, _ in tree.terms_in(expression):
                if isinstance(term, tree.Variable):
                    self._first_use.setdefault(term.name, term.span)
                    self._reads[term.name] += 1

    def _check_formulas(self) -> None:
        """Refuse smart variables that could not be worked out within the limit of depth."""
        uses = {
            name: {
                term.name: None
                for term, _ in tree.terms_in(formula)
                if isinstance(term, tree.Variable) and term.name in self._formulas
            }
            for name, formula in self._formulas.items()
        }
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            loop = error.args[1][::-1]
            path = excerpt(" needs ".join(f"${name}" for name in loop), 200)
            cause = f"this smart variable depends on itself: {path}"
            self._draft.report(cause, self._first_use[loop[0]], faults.DECLARATION)
            return
        depths: dict[str, int] = {}
        for name in order:
            depths[name] = 1 + max(
                depth + (depths.get(term.name, 0) if isinstance(term, tree.Variable) else 0)
                for term, depth in tree.terms_in(self._formulas[name])
            )
            if depths[name] > DEPTH:
                cause = f"with those that it uses, this formula is over the limit of {DEPTH} levels"
                self._draft.report(cause, self._first_use[name], faults.LIMIT)
                return

    def _standing(self, name: str) -> int:
        """How sure it is that a variable is meant, from read once (0) up to declared."""
        if name in self._declares or name in self._draft.unread:
            return _DECLARED
        if name not in self._set:
            return 2 if self._reads[name] > 1 else 0  # The host may set it.
        if self._reads[name]:
            return 4
        return 3 if name in self._given_value else 1

    def _misspellings(self) -> dict[str, str]:
        standings = {name: self._standing(name) for name in self._first_use}
        surer = [
            Speller(it for it in standings if standings[it] > level) for level in range(_DECLARED)
        ]
        meant = {}
        for name, standing in standings.items():
            other = surer[standing].nearest(name) if standing < _DECLARED else None
            # `$key1` and `$key2`, or `$door_a` and `$door_b`, are a series and no slip.
            if other and _SERIAL.sub("", other) != _SERIAL.sub("", name):
                meant[name] = other
        return meant
