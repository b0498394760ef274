"""A program that was written against a release still finds every name, parameter and flag."""

import json

from public_names import RELEASED, public_names


def test_released_names_keep_their_parameters_and_gain_no_required_one():
    now, broken = public_names(), []
    for name, released in json.loads(RELEASED.read_text()).items():
        if name not in now:
            broken.append(f"{name} is gone")
            continue
        kept = {*now[name], *(entry.partition("=")[0] for entry in now[name])}  # A required one may gain a default.
        broken += [f"{name} lost {entry}" for entry in released if entry not in kept]
        broken += [f"{name} needs {entry}" for entry in now[name] if entry not in released and "=" not in entry]
    assert broken == []
