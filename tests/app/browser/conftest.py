import pytest

from table_people import LAPTOP, Person


@pytest.fixture
def person(browser, request):
    yield (person := Person(browser, getattr(request, "param", LAPTOP)))
    person.context.close()
    assert not person.faults
