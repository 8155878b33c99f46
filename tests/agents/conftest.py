import pytest
from harness.acp_models import OpenCodeModel


@pytest.fixture
def opencode(world):
    model = OpenCodeModel(world)
    yield model
    model.close()
