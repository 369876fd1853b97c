from tests.promises import surface


def test_the_released_surface_only_grows():
    released = surface.released()
    assert len(released) > 1000
    assert sorted(released - surface.surface()) == []


def test_a_break_shows_and_growth_does_not():
    def lines(function):
        return set(surface.signature("f", function))

    released = lines(lambda post, k=10, *, filters=None: 0)
    assert released <= lines(lambda post, k=10, more=1, *, filters=None, other=2: 0)
    for broken in (
        lambda post, k=5, *, filters=None: 0,
        lambda text, k=10, *, filters=None: 0,
        lambda post, *, k=10, filters=None: 0,
        lambda post, k=10, *, filters=None, needed: 0,
        lambda post, k=10: 0,
    ):
        assert not released <= lines(broken)
