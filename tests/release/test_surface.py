"""What a release has promised stays, and nothing becomes public by accident."""

from tests.release.surface import pinned, surface


def test_nothing_public_has_gone_or_changed():
    assert sorted(pinned() - surface()) == []


def test_everything_public_is_pinned():
    assert sorted(surface() - pinned()) == [], "if meant, run python -m tests.release.surface"
