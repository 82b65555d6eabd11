import pytest

from nearkin.tasks.neighbours.index import index


@pytest.fixture
def always_ahead(monkeypatch):
    """Makes every trial favour the bounds that are worked out ahead, from 8 sources on."""
    monkeypatch.setattr(index, "TRIAL", 1)
    monkeypatch.setattr(index, "_seconds", lambda batches, trial: 1 / (1 + len(batches.ahead)))
