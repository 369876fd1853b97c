"""Fact-checks that were invented for these tests."""

import datetime as dt

from dejacheck import FactCheck

CLAIMS = {
    "lemon": "Drinking hot lemon water every 15 minutes kills the flu virus.",
    "bicycles": "The mayor of Eastmere is banning bicycles from the city centre.",
    "bridge": "The new bridge in Port Avalon cost taxpayers 900 million dollars.",
    "shark": "A photo shows a shark swimming on a flooded motorway in Northwick.",
    "phone": "Charging a phone overnight doubles the household electricity bill.",
    "trees": "Lakeshire has planted two million trees since 2020.",
    "pencil": "Ballots marked in pencil will not be counted in the Westvale election.",
    "voucher": "A supermarket is giving a free voucher to everyone who forwards a link.",
    "pension": "Senator Harlow voted to cut the pensions of retired firefighters.",
    "garlic": "Eating raw garlic cures malaria within three days.",
    "moon": "The moon will turn green on the night of the spring equinox.",
    "wolves": "Wolves were secretly released near the schools of Darrow County.",
    "vacina": "Vacina contra a gripe causa infertilidade em mulheres jovens.",
    "eolienne": "Les éoliennes de Valmont consomment plus d'énergie qu'elles n'en produisent.",
    "laptop": "सरकार सभी छात्रों को मुफ्त लैपटॉप बांट रही है।",
    "thai": "ดื่มน้ำมะพร้าวทุกวันช่วยรักษาโรคมะเร็งได้",
    "chinese": "政府将从下个月开始禁止所有电动自行车上路",
    "arabic": "الحكومة تلغي امتحانات الثانوية العامة هذا العام",
}
DETAILS = {
    "lemon": {"rating": "False", "appearances": ("https://example.com/watch?v=lemon42",)},
    "bicycles": {"rating": "Mostly false", "publisher": "Eastmere Gazette"},
    "shark": {"title": "That Hurricane Zelda picture is a montage", "rating": "Altered"},
    "phone": {"summary": "An engineer measured a trickle charger with a wattmeter."},
    "trees": {"rating": "True", "body": "Foresters counted saplings of hornbeam and larch."},
    "vacina": {"rating": "Falso", "language": "pt-BR"},
    "laptop": {"language": "en"},
    "moon": {"date": None},
}


def fact_checks():
    usual = {"publisher": "Example Checks", "date": dt.date(2024, 1, 15)}
    return [
        FactCheck(
            id=id,
            claim=claim,
            url=f"https://example.org/checks/{id}",
            **usual | DETAILS.get(id, {}),
        )
        for id, claim in CLAIMS.items()
    ]


TOWNS = ("Ashby", "Brindle", "Corvale", "Dunmore", "Elmwick", "Fenwick", "Garrow", "Holt")
EVENTS = (
    ("is closing its public library", "shuts the place that lends books"),
    ("has banned fireworks", "makes rockets and sparklers illegal"),
    ("will double the price of parking", "charges drivers twice as much"),
    ("found arsenic in the tap water", "has poison in what we drink"),
    ("is selling the football stadium", "puts the sports ground on the market"),
    ("has cancelled the summer festival", "calls off the July celebrations"),
)


def labelled():
    """48 fact-checks, each with the text of a post that rewords it."""
    return [
        (
            FactCheck(id=f"{town}-{n}", claim=f"The council of {town} {claim}."),
            f"Wow, {town} {post}!",
        )
        for town in TOWNS
        for n, (claim, post) in enumerate(EVENTS)
    ]


def numbered(count, start=0):
    return [
        FactCheck(id=f"n{n}", claim=f"Report {n} says that item{n} was seen in {TOWNS[n % 8]}.")
        for n in range(start, start + count)
    ]
