import pytest

from dejacheck.text.furniture import is_furniture


@pytest.mark.parametrize(
    "line",
    [
        "9:41 AM · Mar 3, 2021 · Twitter for iPhone",
        "Twitter for iPhone, 120 Retweets",
        "120 Retweets 14 Quote Tweets 1.2K Likes",
        "Ann Example @ann_example · 3h",
        "Like Comment Share",
        "Forwarded many times",
        "35 comentarios 12 veces compartido",
    ],
)
def test_an_apps_own_line(line):
    assert is_furniture(line)


@pytest.mark.parametrize(
    "line",
    [
        "The video got 5,000 likes",
        "Share this with everyone you love",
        "5G kills birds",
        "in May 2020.",
        "today.",
        "900",
        "Police told @mayor that the bridge is closed",
        "政府将禁止电动自行车 2020",
    ],
)
def test_a_line_of_the_post(line):
    assert not is_furniture(line)
