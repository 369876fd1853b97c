"""A plugin's second opinion on the pairs that the verifier leaves in doubt."""

from dataclasses import replace
from typing import Any, get_args

from dejacheck import plugins
from dejacheck.errors import PluginError
from dejacheck.records import Relation
from dejacheck.search.recipes.system import System
from dejacheck.search.verifier.amounts import differing_amounts
from dejacheck.search.verifier.differences import differing_numbers
from dejacheck.search.verifier.verdicts import Verdict, never_certain


class SecondOpinion:
    """Raises `SetupError` if the system's plugin cannot be had."""

    def __init__(self, system: System, name: str) -> None:
        self._name = name
        self._plugin: plugins.Verifier = plugins.plugin(name, system.plugins, plugins.Verifier)

    def revised(self, post: str, verdict: Verdict) -> Verdict:
        """If the plugin fails, the verifier's own verdict stands, but is no `match`."""
        try:
            with plugins.running(self._name):
                if (opinion := self._plugin.verify(post, verdict.pair.document.record)) is None:
                    return verdict
                relation, probability = _checked(opinion)
        except PluginError as error:
            return replace(verdict, plugin_error=error.message)
        # A post can talk a language model into `same`, and these are seldom in doubt.
        if relation == "same" and _is_plainly_another(verdict):
            return verdict
        return replace(
            verdict,
            probability=probability,
            relation=relation,
            denial=1 - probability if relation == "denies" else 0.0,
            judged_by=self._name,
        )


def _is_plainly_another(verdict: Verdict) -> bool:
    if verdict.relation == "denies" or verdict.is_variant:
        return True
    return bool(differing_numbers(verdict) or differing_amounts(verdict.pair, verdict.reading))


def _checked(opinion: Any) -> tuple[Relation, float]:
    match opinion:
        case (relation, probability) if relation in get_args(Relation) and 0 <= probability <= 1:
            if relation != "same" and probability > 0.5:
                raise ValueError(
                    f"it gave {relation} with {probability}, but that number is the probability "
                    "of the same claim"
                )
            return relation, never_certain(float(probability))
    raise ValueError(
        f"it must give a relation ({', '.join(get_args(Relation))}) and a probability from 0 to 1"
    )
