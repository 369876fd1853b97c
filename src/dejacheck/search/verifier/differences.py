"""The words in which a post differs from a claim, where there is no doubt that it does."""

import re
from collections.abc import Sequence

from dejacheck.search.verifier.alignment import replacements
from dejacheck.search.verifier.amounts import ROUNDING, differing_amounts
from dejacheck.search.verifier.verdicts import Verdict
from dejacheck.text.facts import Wording
from dejacheck.text.language import same_language
from dejacheck.text.links import find_links, host_of
from dejacheck.text.masking import personal_values
from dejacheck.text.tokens import words
from dejacheck.text.values import values_in

# The most replacements that are named.
_MOST_NAMED = 6


def warnings(verdict: Verdict, links: Sequence[str] = ()) -> list[str]:
    """Other words may be synonyms, so they are named only if the verifier finds another claim.

    `links` are the post's.
    """
    if verdict.relation == "denies":
        return ["The post denies the claim, or says that it is false."]
    if not verdict.is_cross_encoded or (verdict.relation == "unrelated" and not verdict.is_variant):
        return []
    found = dict.fromkeys(differing_numbers(verdict), "number")
    if verdict.is_variant:
        reading = verdict.reading
        for ours, theirs in replacements(reading.passage.wording, reading.statement.wording):
            if not any(one in ours.split() and other in theirs.split() for one, other in found):
                is_number = re.fullmatch(r"[\d\W]+", ours + theirs)
                found[ours, theirs] = "number" if is_number else "wording"
    hidden = set(words(" ".join(personal_values(verdict.reading.statement.text))))
    named = [each for each in found.items() if hidden.isdisjoint(words(each[0][1]))]
    of_contacts = ["A phone number or an account differs."] * (len(named) < len(found))
    named = named[:_MOST_NAMED]
    if not found and (amounts := differing_amounts(verdict.pair, verdict.reading)):
        named.append(((f"{amounts[0]:,.0f}", f"{amounts[1]:,.0f}"), "number"))
    if verdict.is_lure and (sites := _differing_sites(verdict, links)):
        named.append((sites, "link"))
    return [
        f"The {kind} differs: the post has {ours} where the claim has {theirs}."
        for (ours, theirs), kind in named
    ] + of_contacts


def _differing_sites(verdict: Verdict, links: Sequence[str]) -> tuple[str, str] | None:
    ours, theirs = (
        [host_of(link if "://" in link else f"//{link}") for link in each]
        for each in (links, find_links(verdict.pair.document.record.claim))
    )
    return (ours[0], theirs[0]) if ours and theirs and set(ours).isdisjoint(theirs) else None


def differing_numbers(verdict: Verdict) -> list[tuple[str, str]]:
    """The post's and the claim's, where each has another value in the same place.

    Between languages there are no places to compare, so the verifier must have found another claim,
    and each side must have just one number of its own. In a scam, the place of its one sum of money
    does not matter either.
    """
    pair, document = verdict.pair, verdict.pair.in_post_language
    post, claim = verdict.reading.passage.wording, verdict.reading.statement.wording
    ours = _own_numbers(post, document.overview)
    theirs = _own_numbers(claim, post, pair.post.passages[0].wording)
    if verdict.relation == "related" and len(ours) == len(theirs) == 1:
        (one,), (other,) = ours.values(), theirs.values()
        if not same_language(post.language, claim.language) and _is_year(one) == _is_year(other):
            return [(one, other)]
    before, after = ["^", *post.stems, "$"], ["^", *claim.stems, "$"]
    found = [
        (one, other)
        for i, one in ours.items()
        for j, other in theirs.items()
        if _is_year(one) == _is_year(other)
        and before[i + 2] == after[j + 2]
        and (before[i] == after[j] or (after[j + 2] in claim.content and len(theirs) == 1))
    ]
    if verdict.is_lure:
        asked, checked = _sums(ours, post), _sums(theirs, claim)
        if len(asked) == len(checked) == 1:
            found.append((asked[0], checked[0]))
    return list(dict.fromkeys(found))


def _sums(numbers: dict[int, str], text: Wording) -> list[str]:
    """Those of a text's numbers that stand beside a currency's sign or name."""

    def is_money(at: int, number: str) -> bool:
        beside = re.search(rf".?\s?(?<![\d.,]){re.escape(number)}(?!\d)\s?.?", text.text)
        near = text.words[max(0, at - 1) : at + 2]
        values = values_in(beside[0] if beside else "", near, text.language)
        return any(kind == "currency" for kind, _ in values)

    return [number for at, number in numbers.items() if is_money(at, number)]


def _is_year(number: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", number))


def _own_numbers(text: Wording, *others: Wording) -> dict[int, str]:
    """By place: the numbers in digits that no other text has, even rounded. COVID-19 has none."""
    known = [float(x) for other in others for kind, x in other.values if kind == "number"]
    found = {}
    for at, word in enumerate(text.words):
        if not re.fullmatch(r"\d[\d.,]*", word) or re.search(
            rf"[^\W\d]-{re.escape(word)}", text.text
        ):
            continue
        if any(text.stems[at] in other.stem_set for other in others):
            continue
        # With the next word too, which may be "million".
        read = (values_in("", text.words[at : at + size], text.language) for size in (2, 1))
        values = [float(x) for each in read for kind, x in each if kind == "number"] or [1.0]
        slack = 0 if _is_year(word) or values[0] <= 31 else ROUNDING * values[0]
        if not any(abs(values[0] - value) <= slack for value in known):
            found[at] = word
    return found
